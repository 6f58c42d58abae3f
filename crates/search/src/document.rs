//! A stored file as a reader sees it: its title and its text.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::{front_matter::FrontMatter, links, markup};

/// A title is looked for in this many bytes from the start.
const TITLE_WITHIN: usize = 8_000;
const LONGEST_TITLE: usize = 200;
/// These are stored as they were written, and their angle brackets and braces are text.
const NOT_MARKDOWN: [&str; 9] = ["txt", "rst", "adoc", "tsv", "json", "yaml", "yml", "toml", "xml"];

/// The title in the front matter, or else the heading that opens the text, or else the file's name.
/// It reads only the start of the text.
pub fn title(path: &str, text: &str) -> String {
    let (front_matter, text) = FrontMatter::split(&text[..text.floor_char_boundary(TITLE_WITHIN)]);
    let written = is_markdown(path).then(|| front_matter.field("title").or_else(|| opening_heading(text))).flatten();
    let title = written.unwrap_or_else(|| name_of(path));
    title[..title.floor_char_boundary(LONGEST_TITLE)].trim().into()
}

/// The text without front matter, imports, tags, images and navigation. Relative links are reduced to their words.
/// A draft has no text.
pub fn clean(path: &str, text: &str) -> String {
    clean_with_links(path, text, |_| None)
}

pub(crate) fn clean_with_links(path: &str, text: &str, resolve: impl Fn(&str) -> Option<String>) -> String {
    if !is_markdown(path) {
        return text.into();
    }
    // An import leaves drafts out, but earlier versions stored them.
    if documents::is_draft(text) {
        return String::new();
    }
    links::rewrite(&markup::strip(FrontMatter::split(text).1), resolve)
}

pub(crate) fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_none_or(|(_, ending)| !NOT_MARKDOWN.contains(&ending.to_lowercase().as_str()))
}

fn opening_heading(text: &str) -> Option<String> {
    let text = links::rewrite(&markup::strip(text), |_| None);
    let mut events = Parser::new(&text).into_offset_iter().enumerate();
    let heading = events.find_map(|(position, (event, range))| match event {
        Event::Start(Tag::Heading { level, .. }) => Some((level == HeadingLevel::H1 || position == 0).then_some(range)),
        _ => None,
    })??;
    Some(links::plain(&text[heading])).filter(|title| !title.is_empty())
}

/// `billing/cancel-a-plan.md` is "Cancel a plan", and `billing/index.md` is "Billing".
fn name_of(path: &str) -> String {
    let mut names = path.rsplit('/');
    let file = names.next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let name = if is_index(stem) { names.next().unwrap_or(stem) } else { stem }.replace(['-', '_'], " ");
    let mut letters = name.trim().chars();
    letters.next().map_or_else(|| path.into(), |first| first.to_uppercase().chain(letters).collect())
}

pub(crate) fn is_index(stem: &str) -> bool {
    ["index", "_index", "readme"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}
