use proptest::{prelude::*, test_runner::RngSeed};
use search::{clean, title};

fn words(text: &str) -> String {
    clean("page.mdx", text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_title_comes_from_front_matter_then_the_opening_heading_then_the_name() {
    for (path, text, expected) in [
        ("a.md", "\u{feff}---\r\nid: x\r\ntitle: \"Plans: an overview\"\r\n---\r\n# Other", "Plans: an overview"),
        ("a.md", "+++\ntitle = 'Refunds'\n+++\n", "Refunds"),
        ("a.md", "---\ntitle: >-\n  Late\n  deliveries\n---\n", "Late deliveries"),
        ("a.mdx", "import A from './a';\n\n# The `sync` command<a name=\"x\"></a>\n", "The sync command"),
        ("billing/cancel-a-plan.md", "Write to us.\n\n## By post", "Cancel a plan"),
        ("billing/index.md", "", "Billing"),
        ("prices.yaml", "# in euros\nbolt: 2", "Prices"),
    ] {
        assert_eq!(title(path, text), expected);
    }
}

#[test]
fn imports_tags_comments_and_images_are_not_text() {
    let page = "---\ntitle: Pay\n---\nimport {\n  Tabs,\n} from '@theme/Tabs';\nexport const a = {\n b: 1 };\n\n\
        <div class=\"frame\">\n<img alt=\"a > b\" src={url('a}.png')} />\n</div>\n\n{/* draft */}<!-- old -->\n\
        :::tip Cards\nPay by <b>card</b>\\. ![A card](card.png)\n:::\n\n<nav>Home</nav>{% include foot.html %}";
    assert_eq!(words(page), "**Cards** Pay by card.");
}

#[test]
fn text_that_a_component_indents_is_no_listing() {
    let page = "<Steps>\n  <Step title=\"Sign in\">\n    Open [the shop](https://shop.example).\n  </Step>\n</Steps>";
    assert_eq!(clean("a.mdx", page).trim(), "**Sign in**\n\n\nOpen [the shop](https://shop.example).");
}

#[test]
fn code_placeholders_and_sentences_stay_as_they_are() {
    for text in [
        "```html\n<script src=\"a.js\"></script>\nimport a from 'a';\n```\n",
        "Put `<img src=\"a\">` in the page.",
        "Write to <your name>@depot.example if 1 < 2, or see <https://depot.example>.",
        "import duties are paid from the deposit",
        "---\nWe are closed today.\n---\n",
    ] {
        assert_eq!(clean("a.md", text), text);
    }
    assert_eq!(clean("a.xml", "<price>2</price>"), "<price>2</price>");
}

#[test]
fn navigation_goes_and_only_links_that_work_anywhere_stay() {
    let page = "- [Plans](plans.md)\n- [Top](#top)\n\nSee [plans](plans.md), [the *shop*][shop] and [us][].\n\n\
        [shop]: https://shop.example\n[us]: mailto:a@depot.example";
    assert!(words(page).starts_with("See plans, [the *shop*](https://shop.example) and [us](mailto:a@depot.example)."));
}

#[test]
fn a_notes_indented_text_is_kept_however_many_notes_follow() {
    assert_eq!(clean("a.md", "!!! note\n\n    We close at five.\n").trim(), "We close at five.");
    assert_eq!(words(&format!("{}Open.", "!!! note\n    !!! note\n".repeat(25_000))), "Open.");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_jumble_of_marks_takes_the_sentence_before_it(
        marks in prop::collection::vec(prop::sample::select(vec![
            "<", ">", "</", "/>", "a", "é", "h2", "nav", " href=\"", "\"", "{", "}", "{/*", "<!--", "`", "```", "\\",
            "\n", "    ", "[", "]", "](", ")", "![", "[]", "- ", ":::", "!!! ", "import ", "---", "#", "|",
        ]), 0..60),
    ) {
        let text = format!("We open at nine.\n\n{}", marks.concat());
        prop_assert!(clean("a.md", &text).starts_with("We open at nine."));
        prop_assert!(!title("a.md", &marks.concat()).is_empty());
    }
}

#[test]
fn listings_placeholders_and_the_writers_own_xml_stay() {
    for text in [
        "Paste this:\n\n    <script src=\"a.js\"></script>\n",
        "Run copy <source> <destination> with <input>.",
        "Send <order><id>5</id><qty>2</qty></order>.",
        "Put it in <head>.\n\n## Next\n\n```\n</head>\n```\n",
        "[Text us](sms:+4420), or [see](HTTPS://depot.example/a).",
    ] {
        assert_eq!(clean("page.md", text), text);
    }
}

#[test]
fn what_a_site_would_not_show_is_not_text() {
    for hidden in [
        "{% comment %}SECRET{% endcomment %}",
        "<div hidden><div>SECRET</div>SECRET</div>",
        "<span style=\"display: none\">SECRET</span>",
        "<template>SECRET</template>",
        "<p class='note d-none'>SECRET</p>",
        "<span\n  style = \"VISIBILITY: hidden\">SECRET</span>",
        "<Note style={{ color: 'red', display: 'none' }}>SECRET</Note>",
        "<div className=\"hidden\">SECRET</div>",
        "<s><span>SECRET</span></s>",
    ] {
        assert_eq!(words(&format!("Open {hidden} <i title=\"a hidden gem\">daily</i>.")), "Open daily.");
    }
    for flag in ["draft: true", "draft: true # for now", "published: false"] {
        assert_eq!(words(&format!("---\n{flag}\n---\nSECRET")), "");
    }
}

#[test]
fn what_a_reader_can_open_is_text() {
    for attributes in ["hidden role=tabpanel", "class=\"hidden md:block\"", "hidden=\"until-found\"", "hidden={false}"]
    {
        assert_eq!(words(&format!("Open <div {attributes}>daily</div>.")), "Open daily.");
    }
}

#[test]
fn tabs_and_the_notes_within_them_lose_their_indentation() {
    let page = "=== \"Linux\"\n\n    Unpack it.\n\n    !!! note\n        As root.\n\nDone.";
    assert_eq!(clean("page.md", page).replace("\n\n", "\n").trim(), "**Linux**\n\nUnpack it.\nAs root.\nDone.");
}

#[test]
fn a_hidden_element_ends_where_a_browser_ends_it() {
    for hidden in [
        "<div hidden>SECRET<div className=\"rule\" />SECRET</div>",
        "<ul><li class=\"hidden\">SECRET <b>SECRET</b><li></ul>",
        "<div><p hidden>SECRET</div>",
        "<strike>SECRET</strike> <DEL>SECRET</DEL> <span className={\"hidden\"}>SECRET</span >",
    ] {
        assert_eq!(
            words(&format!("<div>Before {hidden} after</div> <div hidden>SECRET</div>")).replace("- ", ""),
            "Before after",
            "{hidden}"
        );
    }
}

#[test]
fn text_near_markup_is_not_taken_for_it() {
    assert_eq!(words("Done\\![Read](https://example.com) now."), "Done\\![Read](https://example.com) now.");
    assert_eq!(words("Wait <s> seconds. Use `</s>`."), "Wait <s> seconds. Use `</s>`.");
    assert_eq!(
        words("<button aria-controls=\"a\">When?</button> <div id=\"a\" class=\"hidden\">Now.</div>"),
        "When? Now."
    );
}
