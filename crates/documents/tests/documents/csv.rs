use documents::Unreadable;

use crate::{convert, text_of};

const PRICES: &str = "# prices\n\n| Item | Price |\n| --- | --- |\n| Pallet, large | 4,50 |\n| Box | 1,20 |\n";

#[test]
fn a_table_reads_the_same_however_a_spreadsheet_saved_it() {
    for file in [
        "Item,Price\n\"Pallet, large\",\"4,50\"\nBox,\"1,20\"",
        "\u{feff}Item;Price\r\nPallet, large;4,50\r\nBox;1,20\r\n",
        "sep=;\nItem;Price;;\n;;;\nPallet, large; 4,50 ;;\n\nBox;1,20;;\n",
        "```csv\nItem;Price\nPallet, large;4,50\nBox;1,20\n```\n",
        "prices\t\n\t\nItem\tPrice\nPallet, large\t4,50\nBox\t1,20\n",
    ] {
        assert_eq!(text_of("prices.csv", file), PRICES, "{file}");
    }
}

#[test]
fn comments_and_the_names_of_groups_are_not_the_header() {
    let text = text_of("a.csv", "# Exported today\nGoods,Money,\nItem,Net,Gross\nBox,1,2\n");

    assert!(text.starts_with("# a\n\n\\# Exported today\n\nGoods Money\n\n| Item | Net | Gross |\n"), "{text}");
}

#[test]
fn without_numbers_a_known_name_tells_the_header_and_otherwise_a_warning_names_the_guess() {
    let read = |names: &str| convert("a.csv", format!("Person,,Work\n{names}\nAnna,Berlin,Driver\n")).unwrap();

    let known = read("Name,Town,Role");
    assert!(known.text.starts_with("# a\n\nPerson Work\n\n| Name | Town | Role |\n"), "{}", known.text);
    assert_eq!(known.warning, None);
    let guessed = read("Mia,Oslo,Clerk");
    assert!(guessed.text.starts_with("# a\n\n| Person |  | Work |\n"), "{}", guessed.text);
    assert!(guessed.warning.unwrap().starts_with("The row “Person, Work” is read as the header"));
    assert!(read("Reminders,Text,free").text.starts_with("# a\n\n| Person |  | Work |\n"));
    assert_eq!(convert("a.csv", ",Small,Large\nBox,yes,no\nCrate,no,yes\n").unwrap().warning, None);
}

#[test]
fn a_long_table_repeats_its_header() {
    let text = text_of("a.csv", format!("Item,Price\n{}", "A box of nails,12\n".repeat(100)));

    assert_eq!((text.matches("| Item | Price |").count(), text.matches("nails").count()), (3, 100));
}

#[test]
fn questions_become_headings_over_their_answers() {
    let file = "id,Question,Answer\n7,Can I pause?,\"Yes.\n\nAsk us.\"\n8,Refunds,<p>In <b>a week</b>.</p>\n";

    assert_eq!(
        text_of("faq.csv", file),
        "# faq\n\n## Can I pause?\n\nYes.\n\nAsk us.\n\n- id: 7\n\n## Refunds\n\nIn **a week**.\n\n- id: 8\n"
    );
}

#[test]
fn a_quote_that_is_never_closed_is_named_by_its_line() {
    assert_eq!(convert("a.csv", "a,b\n1,2\n3,\"four\n5,6\n"), Err(Unreadable::OpenQuote(3)));
}

#[test]
fn questions_without_a_header_keep_their_first_row() {
    assert_eq!(
        text_of("a.csv", "Pay?,By card.\nWhere?,Berlin.\n"),
        "# a\n\n## Pay?\n\nBy card.\n\n## Where?\n\nBerlin.\n"
    );
}

#[test]
fn only_the_column_of_answers_goes_without_its_name() {
    let text =
        |names: &str, answer: &str| text_of("a.csv", format!("Question,{names}\nReturn?,{answer},Offer a fifth\n"));

    assert_eq!(text("Réponse,Note", "No."), "# Return?\n\nNo.\n\n- Note: Offer a fifth\n");
    assert_eq!(text("Svar,Note", "No."), "# Return?\n\n- Svar: No.\n- Note: Offer a fifth\n");
    assert_eq!(text("Answer,Note", ""), "# Return?\n\n- Note: Offer a fifth\n");
}

#[test]
fn html_is_read_in_any_cell_whatever_it_begins_with() {
    assert_eq!(
        text_of("a.csv", "Question,Answer\nHow?,Be <b>bold</b><p>Then go.\n"),
        "# How?\n\nBe **bold**\n\nThen go.\n"
    );
    assert_eq!(text_of("a.csv", "a,b\n1 < 2,x<br>y\n"), "# a\n\n| a | b |\n| --- | --- |\n| 1 < 2 | x y |\n");
}

#[test]
fn all_cells_share_one_limit() {
    let row = format!("Title,<div><a href=/{}>{}</a></div>\n", "a".repeat(2_000), "<p>x".repeat(5_000));

    assert_eq!(convert("a.csv", format!("title,body\n{}", row.repeat(4))).err(), Some(Unreadable::TooLarge));
}

#[test]
fn another_encoding_is_refused_with_the_name_that_excel_gives_the_right_one() {
    let cause = convert("a.csv", b"Gr\xf6\xdfe;4").unwrap_err();

    assert_eq!(cause.to_string(), "It is not UTF-8 text. Save it as “CSV UTF-8”.");
}
