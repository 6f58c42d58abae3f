use leptos::prelude::*;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Markdown that a model or a stranger may have written.
pub fn markdown(source: &str) -> AnyView {
    view! { <div class="prose" inner_html=safe_html(source)></div> }.into_any()
}

/// HTML stays text. A picture is never fetched, and becomes a link; a link leads only to the web or to an email.
fn safe_html(source: &str) -> String {
    let mut open_links = Vec::new();
    let events = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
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

#[cfg(test)]
mod tests {
    use super::safe_html;

    #[test]
    fn html_in_markdown_stays_text() {
        assert_eq!(safe_html("**a** <b>b</b>"), "<p><strong>a</strong> &lt;b&gt;b&lt;/b&gt;</p>\n");
        assert_eq!(safe_html("<script>x</script>"), "<p>&lt;script&gt;x&lt;/script&gt;</p>\n");
    }

    #[test]
    fn only_links_to_the_web_survive_and_no_picture_is_fetched() {
        assert_eq!(safe_html("[a](JavaScript:x) [b](/agents)"), "<p>a b</p>\n");
        assert_eq!(
            safe_html("![a](https://example.com/p.png)"),
            "<p><a href=\"https://example.com/p.png\">a</a></p>\n"
        );
    }

    #[test]
    fn a_table_has_no_inline_style() {
        let html = safe_html("| a |\n|--:|\n| 1 |");
        assert!(html.contains("<td>1</td>"), "{html}");
    }
}
