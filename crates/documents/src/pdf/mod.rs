//! PDF, which only says where each letter goes. Its structure is told from sizes, weights and gaps.

mod file;
mod font;
mod fragment;
mod glyph_names;
mod layout;
mod margins;
mod matrix;
mod page;
mod paint;
mod paragraph;

use self::{
    file::Entries,
    page::{Page, Reader},
    paragraph::Usual,
};
use crate::{Deadline, Unreadable, markdown::Document};

const MOST_PAGES: usize = 20_000;
const MOST_PAGES_NAMED: usize = 10;

pub(crate) fn read(bytes: &[u8], deadline: Deadline) -> Result<Document, Unreadable> {
    let file = file::open(bytes)?;
    let ids = Vec::from_iter(file.page_iter().take(MOST_PAGES + 1));
    match ids.len() {
        0 => return Err(Unreadable::Broken),
        1..=MOST_PAGES => {}
        _ => return Err(Unreadable::TooLarge),
    }
    let mut reader = Reader::new(&file, deadline);
    let mut pages = ids.into_iter().map(|id| reader.page(id)).collect::<Result<Vec<_>, _>>()?;
    let warnings = [
        unread_pages(&mut pages)?,
        pages_where(&pages, "Sideways text is left out", |page| page.sideways.is_some()),
        pages_where(&pages, "What is filled into form fields is left out", |page| page.has_filled_fields),
        pages_where(&pages, "White text on white is left out", |page| page.has_white_text),
        pages_where(&pages, "Right-to-left text may be out of order", has_right_to_left_text),
    ];
    let warning = warnings.into_iter().flatten().reduce(|all, next| format!("{all} {next}"));

    let usual = Usual::of(&pages);
    margins::drop_running_text(&mut pages, usual.size);
    Ok(Document { title: stated_title(&file), blocks: layout::blocks(pages, &usual, deadline)?, warning })
}

/// Empties and names the pages whose text cannot be had. Refuses a file that has no others.
fn unread_pages(pages: &mut [Page]) -> Result<Option<String>, Unreadable> {
    let (mut unread, mut cause) = (Vec::new(), Unreadable::Scanned);
    for (page, number) in pages.iter_mut().zip(1_usize..) {
        let text = String::from_iter(page.fragments.iter().map(|fragment| fragment.text()));
        let is_garbled = text.matches('\u{fffd}').count() * 2 > text.chars().count();
        if is_garbled {
            cause = Unreadable::UnknownLetters;
            page.fragments.clear();
        }
        unread.extend((is_garbled || (text.is_empty() && page.has_pictures)).then(|| number.to_string()));
    }
    if unread.is_empty() {
        return Ok(None);
    }
    if pages.iter().all(|page| page.fragments.is_empty()) {
        return Err(cause);
    }
    let why = if cause == Unreadable::Scanned { "are only pictures" } else { "are pictures or in unreadable fonts" };
    Ok(Some(format!("Pages that {why} are left out: {}.", listed(&unread))))
}

fn pages_where(pages: &[Page], fault: &str, has_it: fn(&Page) -> bool) -> Option<String> {
    let numbers = pages.iter().zip(1_usize..).filter(|(page, _)| has_it(page)).map(|(_, number)| number.to_string());
    let numbers = Vec::from_iter(numbers);
    let noun = if numbers.len() == 1 { "page" } else { "pages" };
    (!numbers.is_empty()).then(|| format!("{fault} on {noun} {}.", listed(&numbers)))
}

/// Hebrew, Arabic and the scripts between them, and their presentation forms.
fn has_right_to_left_text(page: &Page) -> bool {
    let mut letters = page.fragments.iter().flat_map(|fragment| &fragment.spans).flat_map(|(text, _)| text.chars());
    letters.any(|letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
}

fn listed(numbers: &[String]) -> String {
    let (named, rest) = numbers.split_at(numbers.len().min(MOST_PAGES_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    named.join(", ") + &more
}

/// Many programs put the name of the source file here, which is no title.
fn stated_title(file: &lopdf::Document) -> Option<String> {
    let title = Entries { file, dictionary: &file.trailer }.entries("Info")?.get("Title")?;
    let is_file_name = |title: &str| {
        title.starts_with("Microsoft Word - ")
            || title.to_lowercase().starts_with("untitled")
            || [".doc", ".docx", ".odt", ".pdf", ".html", ".dvi", ".indd"].iter().any(|end| title.ends_with(end))
    };
    lopdf::decode_text_string(title).ok().filter(|title| !is_file_name(title))
}
