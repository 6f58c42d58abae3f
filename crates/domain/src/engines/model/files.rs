//! A caller's message as a model is given it, with its files.

use std::fmt::Write;

use a2a::{Message, Part, modes, plain::parts_to_text};
use models::{Content, File};
use types::agents::FileKind;

/// Why a model that takes `kinds` cannot be given this file.
pub(super) fn refusal(kinds: &[FileKind], file: &Part) -> Option<&'static str> {
    // Passing the address on would let a partner choose what the provider fetches.
    let a2a::Content::Raw(bytes) = &file.content else {
        return Some("is a file's address, and this agent takes a file only as bytes");
    };
    match kind_of(file).filter(|(kind, _)| kinds.contains(kind)) {
        None => Some("is a kind of file that this agent does not take"),
        Some((FileKind::Text, _)) if str::from_utf8(bytes).is_err() => Some("is a text file that is not in UTF-8"),
        Some(_) => None,
    }
}

/// Pictures and PDFs come first, as providers advise. All text follows in one part.
pub(super) fn content(message: &Message) -> Vec<Content> {
    let (mut content, mut text) = (Vec::new(), String::new());
    for part in &message.parts {
        let (a2a::Content::Raw(bytes), Some((kind, media_type))) = (&part.content, kind_of(part)) else { continue };
        let file = |unnamed: &str| File {
            name: part.filename.clone().unwrap_or_else(|| unnamed.into()),
            media_type: media_type.into(),
            bytes: bytes.clone(),
        };
        match kind {
            FileKind::Image => content.push(Content::Image(file("image"))),
            FileKind::Pdf => content.push(Content::Pdf(file("document.pdf"))),
            FileKind::Text => {
                let _ =
                    write!(text, "<file name={:?}>\n{}\n</file>\n", file("text").name, String::from_utf8_lossy(bytes));
            }
        }
    }
    text.push_str(&parts_to_text(&message.parts));
    // Providers refuse an empty text.
    match text.trim().is_empty() {
        true if content.is_empty() => content.push(Content::Text("(The message is empty.)".into())),
        true => {}
        false => content.push(Content::Text(text)),
    }
    content
}

/// With the media type as providers spell it.
fn kind_of(file: &Part) -> Option<(FileKind, &'static str)> {
    let mut known = FileKind::ALL.into_iter().flat_map(|kind| kind.media_types().iter().map(move |name| (kind, *name)));
    known.find(|(_, name)| modes::admit(&[(*name).into()], modes::of_part(file)))
}
