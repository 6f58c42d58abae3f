use documents::Unreadable;
use lopdf::{Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};

use crate::{convert, text_of};

const PICTURE: &str = "/Scan Do";

/// Its pages have the fonts `Plain`, `Bold`, `Named` and `Unmapped`, and a link over the line at height 300.
fn document(pages: &[&str]) -> Document {
    let mut file = Document::with_version("1.5");
    let font = |name: &str, encoding: Object| {
        dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => name, "Encoding" => encoding }
    };
    let names = vec![65.into(), "f_i".into(), "uni0436".into(), "eacute".into(), "uni05D0".into()];
    let fonts = dictionary! {
        "Plain" => font("Helvetica", "WinAnsiEncoding".into()),
        "Bold" => font("Helvetica-Bold", "WinAnsiEncoding".into()),
        "Named" => font("Own", dictionary! { "Differences" => names }.into()),
        "Unmapped" => dictionary! {
            "Type" => "Font", "Subtype" => "Type0", "Encoding" => "Identity-H",
            "DescendantFonts" => vec![dictionary! {}.into()],
        },
    };
    let scan = file.add_object(Stream::new(dictionary! { "Subtype" => "Image" }, vec![0; 9]));
    let link = dictionary! {
        "Rect" => [0, 298, 600, 310].map(Object::from).to_vec(),
        "A" => dictionary! { "URI" => Object::string_literal("https://example.com") },
    };
    let group = file.new_object_id();
    let kids = Vec::from_iter(pages.iter().map(|page| {
        let content = file.add_object(Stream::new(dictionary! {}, page.as_bytes().into()));
        let links = vec![link.clone().into()];
        file.add_object(dictionary! { "Type" => "Page", "Parent" => group, "Contents" => content, "Annots" => links })
            .into()
    }));
    let resources = dictionary! { "Font" => fonts, "XObject" => dictionary! { "Scan" => scan } };
    let area = [0, 0, 600, 800].map(Object::from).to_vec();
    let count = pages.len() as i64;
    file.set_object(
        group,
        dictionary! { "Type" => "Pages", "Kids" => kids, "Count" => count, "Resources" => resources, "MediaBox" => area },
    );
    let catalog = file.add_object(dictionary! { "Type" => "Catalog", "Pages" => group });
    file.trailer.set("Root", catalog);
    file.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    file
}

fn saved(mut file: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.save_to(&mut bytes).unwrap();
    bytes
}

pub fn pdf(pages: &[&str]) -> Vec<u8> {
    saved(document(pages))
}

fn set(font: &str, size: u32, x: u32, y: u32, text: &str) -> String {
    format!("BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n")
}

pub fn plain(x: u32, y: u32, text: &str) -> String {
    set("Plain", 10, x, y, text)
}

#[test]
fn headings_paragraphs_lists_tables_and_links_are_told_by_how_they_are_set() {
    let page = [
        set("Bold", 20, 50, 700, "Handbook"),
        set("Bold", 14, 50, 660, "Arriving"),
        plain(50, 640, "Every driver reports at the gate and shows a valid book-"),
        plain(50, 628, "ing. The yard is closed at night."),
        plain(50, 600, "1.") + &plain(70, 600, "Stop."),
        plain(70, 588, r"\225 At the line."),
        plain(50, 576, "2.") + &plain(70, 576, "Wait."),
        set("Bold", 10, 50, 540, "Prices"),
        plain(50, 520, "Service") + &plain(200, 520, "Remark") + &plain(400, 520, "Price"),
        plain(50, 505, "Storage")
            + &plain(200, 505, "For each day")
            + &plain(200, 493, "begun")
            + &plain(400, 505, "4"),
        plain(50, 478, "Wrapping") + &plain(400, 478, "9"),
        plain(50, 300, "Book a slot"),
    ];

    assert_eq!(
        text_of("a.pdf", pdf(&[&page.concat()])),
        "# Handbook\n\n## Arriving\n\n\
         Every driver reports at the gate and shows a valid booking. The yard is closed at night.\n\n\
         1. Stop.\n   - At the line.\n2. Wait.\n\n### Prices\n\n\
         | Service | Remark | Price |\n| --- | --- | --- |\n| Storage | For each day begun | 4 |\n| Wrapping |  | 9 |\n\n\
         [Book a slot](https://example.com)\n"
    );
}

#[test]
fn running_headers_and_page_numbers_go_and_a_sentence_goes_on_over_the_page() {
    let page = |number: u32, y, text| {
        plain(50, 780, "Acme Ltd") + &plain(50, y, text) + &plain(300, 30, &format!("Page {number}"))
    };
    let pages = [
        page(1, 90, "A pallet that arrives damaged is set aside until its"),
        page(2, 700, "owner has seen it."),
        page(3, 650, "Thanks."),
    ];

    assert_eq!(
        text_of("a.pdf", pdf(&pages.each_ref().map(String::as_str))),
        "# a\n\nA pallet that arrives damaged is set aside until its owner has seen it.\n\nThanks.\n"
    );
}

#[test]
fn a_table_of_contents_goes_and_a_price_list_stays() {
    let page = |ends: [&str; 3]| {
        let entries = ends.into_iter().zip([680, 660, 640]).map(|(end, y)| plain(50, y, &format!("Boxes ..... {end}")));
        plain(50, 760, "Below.") + &plain(50, 700, "Storage 2") + &String::from_iter(entries)
    };

    let of_nine_pages = |ends| text_of("a.pdf", pdf(&[&page(ends), "", "", "", "", "", "", "", ""]));

    assert_eq!(of_nine_pages(["2", "5", "9"]), "# a\n\nBelow.\n");
    assert_eq!(of_nine_pages(["2", "5", "25"]).matches("Boxes").count(), 3);
    assert_eq!(of_nine_pages(["$2", "4.50", "9.90"]).matches("Boxes").count(), 3);
}

#[test]
fn glyphs_are_read_by_their_names_and_words_are_told_by_gaps() {
    let page =
        "BT /Named 10 Tf 50 700 Td [(An) 20 (e) -300 (B) -300 (cafC)] TJ /Span <</ActualText (s)>> BDC (zz) Tj EMC ET";

    assert_eq!(text_of("a.pdf", pdf(&[page])), "# a\n\nfine ж cafés\n");
}

#[test]
fn pages_without_readable_text_are_named() {
    let partly = convert("a.pdf", pdf(&[&plain(50, 700, "Cover."), PICTURE, PICTURE])).unwrap();

    assert_eq!(partly.warning.unwrap(), "Pages that are only pictures are left out: 2, 3.");
    assert_eq!(convert("a.pdf", pdf(&[PICTURE])), Err(Unreadable::Scanned));
    assert_eq!(convert("a.pdf", pdf(&[&set("Unmapped", 10, 50, 700, "0A0B0C")])), Err(Unreadable::UnknownLetters));
    assert_eq!(convert("a.pdf", "<html>Not found</html>"), Err(Unreadable::Broken));
}

#[test]
fn a_password_to_open_is_refused_and_one_against_changes_is_not() {
    let locked = |user_password| {
        let mut file = document(&[&plain(50, 700, "Nine to five.")]);
        let permissions = Permissions::empty();
        let version =
            EncryptionVersion::V2 { document: &file, owner_password: "o", user_password, key_length: 128, permissions };
        file.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
        saved(file)
    };

    assert_eq!(convert("a.pdf", locked("secret")), Err(Unreadable::Encrypted));
    assert_eq!(text_of("a.pdf", locked("")), "# a\n\nNine to five.\n");
}

#[test]
fn a_page_that_unpacks_beyond_the_limit_is_refused() {
    let mut file = document(&["x"]);
    let content = file.get_page_contents(file.page_iter().next().unwrap())[0];
    // Each pair of bytes stands for 128 spaces.
    file.set_object(content, Stream::new(dictionary! { "Filter" => "RunLengthDecode" }, [129, b' '].repeat(300_000)));

    assert_eq!(convert("a.pdf", saved(file)), Err(Unreadable::TooLarge));
}

#[test]
fn a_line_at_the_edge_goes_only_if_its_number_is_the_pages() {
    let text = |edge: fn(usize) -> String| {
        let pages = [1, 2, 3].map(|page| plain(50, 700, ["One.", "Two.", "Six."][page - 1]) + &edge(page));
        text_of("a.pdf", pdf(&pages.each_ref().map(String::as_str)))
    };
    let bare = text(|_| String::new());

    assert!(text(|page| plain(50, 30, &format!("Model X{page}"))).contains("Model X2"));
    assert!(text(|page| plain(50, 30, &format!("Price: ${page}"))).contains("Price: $2"));
    assert!(text(|page| plain(50, 30, &format!("Takes {} litres", page * 30))).contains("Takes 60 litres"));
    assert_eq!(text(|page| plain(50, 30, &format!("Page {} of 9", page + 4))), bare);
    assert_eq!(text(|page| plain(50, 30, &"i".repeat(page))), bare);
    assert_eq!(text(|page| plain(50, 30, &"A".repeat(page)) + &plain(500, 30, &page.to_string())), bare);
}

#[test]
fn a_raised_number_is_marked_and_text_off_the_page_goes() {
    let outside = plain(50, 900, "Above") + &plain(700, 500, "Beside");
    for raising in ["4 Ts", "15 4 Td"] {
        let page = format!("{outside}BT /Plain 10 Tf 50 700 Td ($10) Tj /Plain 6 Tf {raising} (12) Tj ET");

        assert_eq!(text_of("a.pdf", pdf(&[&page])), "# a\n\n$10^12\n", "{raising}");
    }
}

#[test]
fn a_sideways_page_is_read_and_sideways_parts_and_filled_fields_are_named() {
    let sideways = "BT /Plain 10 Tf 0 1 -1 0 300 100 Tm (Fee is 30.) Tj ET\n";
    let mut file = document(&[&(plain(50, 700, "Appendix.") + sideways), sideways]);
    let field = dictionary! { "Subtype" => "Widget", "V" => Object::string_literal("30") };
    let first = file.page_iter().next().unwrap();
    file.get_dictionary_mut(first).unwrap().set("Annots", vec![field.into()]);

    let converted = convert("a.pdf", saved(file)).unwrap();

    assert_eq!(converted.text, "# a\n\nAppendix.\n\nFee is 30.\n");
    assert_eq!(
        converted.warning.unwrap(),
        "Sideways text is left out on page 1. What is filled into form fields is left out on page 1."
    );
}

#[test]
fn white_text_is_read_only_where_it_can_be_seen() {
    let white = |before: &str| format!("{}q {before} {} Q", plain(50, 700, "Open."), plain(50, 500, "Closed."));

    for before in [
        "1 g",
        "1 1 1 rg",
        "0 0 0 0 k",
        "1 g 0 0 600 800 re f",
        "0 0 600 100 re f 0 0 600 800 re W n 1 g",
        "20 20 560 760 re S 1 g",
    ] {
        let converted = convert("a.pdf", pdf(&[&white(before)])).unwrap();
        assert_eq!(converted.text, "# a\n\nOpen.\n", "{before}");
        assert_eq!(converted.warning.unwrap(), "White text on white is left out on page 1.");
    }
    for before in [
        "40 490 200 30 re f 1 g",
        "q 200 0 0 30 40 490 cm /Scan Do Q 1 g",
        "30 w 40 505 m 240 505 l S 1 g",
        "1 g 2 Tr",
        "1 g /Spot cs 1 scn",
        "q 1 g Q",
    ] {
        assert_eq!(text_of("a.pdf", pdf(&[&white(before)])), "# a\n\nOpen.\n\nClosed.\n", "{before}");
    }
}

#[test]
fn a_warning_names_the_pages_with_right_to_left_text() {
    let converted = convert("a.pdf", pdf(&[&plain(50, 700, "Open."), &set("Named", 10, 50, 500, "D")])).unwrap();

    assert_eq!(converted.warning.unwrap(), "Right-to-left text may be out of order on page 2.");
}
