//! Web pages, without their navigation, footers and scripts.

mod blocks;
mod content;
mod element;
mod hidden;
mod sums;
mod tree;

use encoding_rs::{Encoding, UTF_8};

pub use self::element::Element;
use self::{content::Content, tree::Tree};
use crate::{
    Deadline, Unreadable,
    limits::{LONGEST_TEXT, MOST_NODES, Room},
    markdown::{Block, Document},
    text,
};

/// A page declares its encoding within this many bytes.
const HEAD: usize = 2_048;

/// What all the HTML of one file may make.
pub(crate) struct Rooms {
    text: Room,
    cells: Room,
    nodes: Room,
}

impl Default for Rooms {
    fn default() -> Self {
        Self { text: Room(LONGEST_TEXT), cells: Room(MOST_NODES), nodes: Room(MOST_NODES) }
    }
}

pub(crate) fn read(bytes: &[u8], deadline: Deadline) -> Result<Document, Unreadable> {
    let tree = Tree::parse(&text::decode(bytes, declared_encoding(bytes).unwrap_or(UTF_8))?, deadline)?;
    let content = Content::of(&tree);
    Ok(Document { blocks: blocks::of(&content, &mut Rooms::default(), deadline)?, title: content.title, warning: None })
}

/// An article that comes without a page around it.
pub(crate) fn article(html: &str, rooms: &mut Rooms, deadline: Deadline) -> Result<Vec<Block>, Unreadable> {
    let tree = Tree::parse(&format!("<main>{html}"), deadline)?;
    rooms.nodes.take(tree.len())?;
    blocks::of(&Content::of(&tree), rooms, deadline)
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]).to_ascii_lowercase();
    let mut tags = head.split("<meta").skip(1).filter_map(|rest| rest.split('>').next());
    let label = tags.find_map(|tag| tag.split_once("charset="))?.1.trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ' ', ';', '/']).next()?.as_bytes()).map(Encoding::output_encoding)
}
