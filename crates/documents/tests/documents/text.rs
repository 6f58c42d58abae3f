use std::time::Duration;

use documents::{Deadline, Format, Unreadable};

use crate::{convert, text_of};

#[test]
fn markdown_and_text_stay_as_they_are_whatever_their_line_ends_and_byte_order_mark() {
    let text = "---\ntitle: Hours\n---\nimport X from 'x'\n\n<X/> Nine to *five*.\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));

    assert_eq!(text_of("hours.mdx", text), text);
    assert_eq!(text_of("HOURS.MD", &windows), text);
    assert_eq!(text_of("hours.txt", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))), text);
}

#[test]
fn a_file_that_gives_no_text_has_a_cause() {
    assert_eq!(convert("notes.txt", b"Gr\xf6\xdfe"), Err(Unreadable::Encoding("UTF-8")));
    assert_eq!(convert("notes.txt", b"H\0i\0"), Err(Unreadable::Nul));
    assert_eq!(convert("logo.PNG", b""), Err(Unreadable::Image));
    assert_eq!(convert("prices.xlsx", b""), Err(Unreadable::SaveAs("CSV")));
    assert_eq!(convert("v1.md/Makefile", b""), Err(Unreadable::NoDocument));
}

#[test]
fn converting_ends_at_the_deadline() {
    let late = documents::convert(Format::Html, "a.html", b"<p>Text", Deadline::after(Duration::ZERO));

    assert_eq!(late, Err(Unreadable::TooSlow));
}

#[test]
fn markdown_is_a_draft_only_by_its_front_matter() {
    assert_eq!(convert("a.md", "---\ntitle: Rise\ndraft: true # for now\n---\nSoon."), Err(Unreadable::Draft));
    assert_eq!(convert("a.mdx", "+++\ndraft = true\n+++\nSoon."), Err(Unreadable::Draft));
    assert_eq!(convert("a.md", "---\npublished: false\n---\nSoon."), Err(Unreadable::Draft));
    for text in [
        "---\ndraft: false\n---\ndraft: true",
        "---\nexample:\n  draft: true\n---\n",
        "draft: true",
        "---\npublished: false",
    ] {
        assert_eq!(text_of("a.md", text), text);
    }
}
