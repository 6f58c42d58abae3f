//! Rewrites a page's links so that they work away from it, and takes out its images and navigation.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Tag, TagEnd};
use safe_html::parser;
use url::Url;

/// Links within links take a pass each.
const MOST_PASSES: usize = 4;

/// `resolve` gives the full address for a relative one. Without one, a link's words stay as text.
pub(crate) fn rewrite(markdown: &str, resolve: impl Fn(&str) -> Option<String>) -> String {
    let mut text = String::from(markdown);
    for _ in 0..MOST_PASSES {
        if !text.contains(['[', '<']) {
            return text;
        }
        let rewritten = rewrite_once(&text, &resolve);
        // What is left around a link or an image that was taken out can be a new link.
        if rewritten == text || !has_link(&rewritten, |address| !is_absolute(address)) {
            return rewritten;
        }
        text = rewritten;
    }
    disarmed(&text, |address| !is_absolute(address))
}

/// For text that [`rewrite`] did not read as it stands: a plain text file, or a piece of a long listing.
pub(crate) fn without_dangerous(text: &str) -> String {
    if text.contains(['[', '<']) { disarmed(text, is_dangerous) } else { text.into() }
}

/// `markdown` with each link to such an address, and each tag that would run code, turned into text.
fn disarmed(markdown: &str, such_that: fn(&str) -> bool) -> String {
    let mut text = String::from(markdown);
    // A link that is disarmed can uncover one around it.
    for _ in 0..MOST_PASSES {
        let events = parser(&text, Options::empty()).into_offset_iter();
        let armed = events.filter(|(event, _)| match event {
            Event::Html(html) | Event::InlineHtml(html) => runs_code(html),
            event => is_link(event, such_that),
        });
        let (mut out, mut done) = (String::new(), 0);
        for (_, range) in armed {
            let Some(before) = text.get(done..range.start) else { continue };
            out.extend([before, &escape_openings(&text[range.clone()])]);
            done = range.end;
        }
        if done == 0 {
            return text;
        }
        text = out + &text[done..];
    }
    escape_openings(&text)
}

fn escape_openings(text: &str) -> String {
    text.replace('[', "&#91;").replace('<', "&lt;")
}

fn runs_code(html: &str) -> bool {
    html.split('=').skip(1).any(|value| is_dangerous(value.trim_start_matches(['"', '\'', ' '])))
}

fn has_link(markdown: &str, such_that: fn(&str) -> bool) -> bool {
    parser(markdown, Options::empty()).any(|event| is_link(&event, such_that))
}

fn is_link(event: &Event, such_that: fn(&str) -> bool) -> bool {
    match event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => false,
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => such_that(dest_url),
        _ => false,
    }
}

fn rewrite_once(markdown: &str, resolve: impl Fn(&str) -> Option<String>) -> String {
    let events: Vec<_> = parser(markdown, Options::empty()).into_offset_iter().collect();
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (position, (event, range)) in events.iter().enumerate() {
        let following = &events[position + 1..];
        match event {
            Event::Start(Tag::Image { .. }) => edits.push((range.clone(), String::new())),
            Event::Start(Tag::List(_)) if is_navigation(following) => edits.push((range.clone(), "\n".into())),
            Event::Start(Tag::Link { link_type: LinkType::Autolink, dest_url, .. }) if !is_absolute(dest_url) => {
                edits.push((range.clone(), dest_url.to_string()));
            }
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, link_type, .. }) => {
                let inside = following.iter().take_while(|(event, _)| *event != Event::End(TagEnd::Link));
                let words_end = inside.clone().map(|(_, range)| range.end).max().unwrap_or(range.start + 1);
                let end = range.end + if *link_type == LinkType::Collapsed { "[]".len() } else { 0 };
                let is_picture = matches!(following.first(), Some((Event::Start(Tag::Image { .. }), _)));
                let address = if is_absolute(dest_url) { Some(dest_url.to_string()) } else { resolve(dest_url) };
                match address.filter(|_| !is_picture && inside.count() > 0) {
                    Some(address) => edits.push((words_end..end, format!("]({})", escaped(&address)))),
                    None => edits.extend([range.start..range.start + 1, words_end..end].map(|cut| (cut, "".into()))),
                }
            }
            _ => {}
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut out, mut done) = (String::with_capacity(markdown.len()), 0);
    for (range, replacement) in edits {
        if let Some(kept) = markdown.get(done..range.start).filter(|_| markdown.is_char_boundary(range.end)) {
            out.extend([kept, &replacement]);
            done = range.end;
        }
    }
    out + &markdown[done..]
}

/// An address as it can stand between a link's parentheses.
pub(crate) fn escaped(address: &str) -> String {
    address.replace(' ', "%20").replace('(', "%28").replace(')', "%29")
}

/// A dangerous one does not count.
fn is_absolute(address: &str) -> bool {
    Url::parse(address).is_ok() && !is_dangerous(address)
}

/// Whether it would run code or open a local file. A browser drops white space from an address.
fn is_dangerous(address: &str) -> bool {
    let Some((scheme, _)) = address.split_once(':') else { return false };
    let scheme = scheme.replace(|c| c <= ' ', "").to_ascii_lowercase();
    matches!(scheme.as_str(), "javascript" | "vbscript" | "data" | "file")
}

/// Whether the list that these events continue holds nothing but links within the site.
fn is_navigation(events: &[(Event, Range<usize>)]) -> bool {
    let (mut lists, mut links, mut is_in_link) = (1, 0, false);
    for (event, _) in events {
        match event {
            Event::Start(Tag::List(_)) => lists += 1,
            Event::End(TagEnd::List(_)) if lists == 1 => break,
            Event::End(TagEnd::List(_)) => lists -= 1,
            Event::Start(Tag::Link { dest_url, .. }) if is_absolute(dest_url) => return false,
            Event::Start(Tag::Link { .. }) => (links, is_in_link) = (links + 1, true),
            Event::End(TagEnd::Link) => is_in_link = false,
            Event::Text(text) | Event::Code(text) if !is_in_link && text.contains(char::is_alphanumeric) => {
                return false;
            }
            _ => {}
        }
    }
    links > 1
}

/// The words of some Markdown, without its marks and its links' addresses.
pub(crate) fn plain(markdown: &str) -> String {
    let mut words = String::with_capacity(markdown.len());
    for event in parser(markdown, Options::empty()) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => words += &text,
            Event::End(TagEnd::Link | TagEnd::Emphasis | TagEnd::Strong) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak if !words.ends_with(' ') => words.push(' '),
            _ => {}
        }
    }
    words.trim().into()
}
