use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Tag, TagEnd};

use crate::parser;

/// HTML stays text. A picture is never fetched, and becomes a link; a link leads only to the web or to an email.
pub fn from_markdown(source: &str) -> String {
    let mut open_links = Vec::new();
    let events = as_written(source).filter_map(|event| {
        Some(match event {
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let allowed =
                    url::Url::parse(&dest_url).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
                open_links.push(allowed);
                allowed.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => open_links.pop()?.then_some(Event::End(TagEnd::Link))?,
            // The page has its own outline, and these go beneath it.
            Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
                Event::Start(Tag::Heading { level: HeadingLevel::H3, id, classes, attrs })
            }
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
            // Alignment would be written as an inline style, which the content security policy refuses.
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
            other => other,
        })
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// An answer is seldom written as strict Markdown, so line breaks stay, and so do marks that are not meant as such.
fn as_written(source: &str) -> impl Iterator<Item = Event<'_>> {
    let events = parser(source, Options::ENABLE_STRIKETHROUGH).into_offset_iter();
    let mut text_end = 0;
    events
        .flat_map(move |(event, span)| {
            let mark_length = match event {
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => 1,
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
                Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => {
                    1 + usize::from(source[span.clone()].starts_with("~~"))
                }
                Event::Text(_) => {
                    let is_escaped = std::mem::replace(&mut text_end, span.end) < span.start;
                    let is_lost = is_escaped && source[..span.start].ends_with('\\') && is_in_path(source, span.start);
                    return [is_lost.then(|| Event::Text("\\".into())), Some(event)];
                }
                Event::SoftBreak => return [Some(Event::HardBreak), None],
                Event::Html(line) => {
                    return [Some(Event::Text(line.clone())), line.ends_with('\n').then_some(Event::HardBreak)];
                }
                Event::InlineHtml(text) => return [Some(Event::Text(text)), None],
                _ => return [Some(event), None],
            };
            let mark = &source[span.start..span.start + mark_length];
            [Some(if is_literal(source, span, mark) { Event::Text(mark.into()) } else { event }), None]
        })
        .flatten()
}

/// Whether the marks around `span` belong to a formula such as `2*3*4`, a range, a file pattern or a name in code.
fn is_literal(source: &str, span: Range<usize>, mark: &str) -> bool {
    let (before, inside, after) = (&source[..span.start], &source[span.clone()], &source[span.end..]);
    let follows_operand = before.ends_with(|c: char| c.is_ascii_alphanumeric() || ")]/".contains(c));
    let precedes_operand = after.starts_with(|c: char| c.is_ascii_alphanumeric());
    match mark {
        "~" => true,
        "__" => !inside.contains(' '),
        // Bold is often glued to a word: `**Note:**text`, `**A**pple`.
        "**" => follows_operand && (precedes_operand || after.starts_with(['(', '/'])),
        _ => {
            let touches_word = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            follows_operand || touches_word || inside.starts_with("*.")
        }
    }
}

/// Whether the word around `at` is a Windows path, whose backslashes escape nothing.
fn is_in_path(source: &str, at: usize) -> bool {
    const LONGEST_PATH: usize = 260;
    let before = &source[source.floor_char_boundary(at.saturating_sub(LONGEST_PATH))..at];
    let after = &source[at..source.floor_char_boundary(at + LONGEST_PATH)];
    let word = [before.rsplit(char::is_whitespace).next(), after.split(char::is_whitespace).next()];
    let word = String::from_iter(word.into_iter().flatten());
    word.contains(":\\") || word.split('\\').skip(1).any(|name| name.starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::from_markdown;

    #[test]
    fn html_in_markdown_stays_text() {
        assert_eq!(from_markdown("**a** <b>b</b>"), "<p><strong>a</strong> &lt;b&gt;b&lt;/b&gt;</p>\n");
        assert_eq!(from_markdown("<script>x</script>"), "<p>&lt;script&gt;x&lt;/script&gt;</p>\n");
    }

    #[test]
    fn only_links_to_the_web_survive_and_no_picture_is_fetched() {
        assert_eq!(from_markdown("[a](JavaScript:x) [b](/agents)"), "<p>a b</p>\n");
        assert_eq!(
            from_markdown("![a](https://example.com/p.png)"),
            "<p><a href=\"https://example.com/p.png\">a</a></p>\n"
        );
    }

    #[test]
    fn marks_that_are_not_meant_as_such_stay() {
        let literal =
            ["2*3*4", "a*b + c*d", "(a+b)*(c+d)*(e)", "2**3**4", "10~20 or 30~40", "__init__", "src/**/a/**/b"];
        let elsewhere = ["长*宽*高", "длина*ширина*высота", r"C:\data\*.csv", r"\\server\share"];
        assert_eq!(from_markdown(r"snake\_case"), "<p>snake_case</p>\n");
        for text in literal.into_iter().chain(elsewhere) {
            assert_eq!(from_markdown(text), format!("<p>{text}</p>\n"));
        }
        assert_eq!(
            from_markdown("*a* _b_ (**c**) ~~d~~ 是**对**的"),
            "<p><em>a</em> <em>b</em> (<strong>c</strong>) <del>d</del> 是<strong>对</strong>的</p>\n"
        );
    }

    #[test]
    fn line_breaks_stay() {
        assert_eq!(from_markdown("Depot 4\nLeeds"), "<p>Depot 4<br />\nLeeds</p>\n");
        assert_eq!(from_markdown("<div>\na\n</div>").matches("<br />").count(), 2);
    }

    #[test]
    fn a_table_whose_cells_are_nearly_all_left_out_is_text() {
        let source = format!("{}|\n{}|\n{}", "|a".repeat(500), "|-".repeat(500), "a\n".repeat(500));
        assert!(from_markdown(&source).len() < 3 * source.len());
    }

    #[test]
    fn a_table_has_no_inline_style() {
        let html = from_markdown("| a |\n|--:|\n| 1 |");
        assert!(html.contains("<td>1</td>"), "{html}");
    }
}
