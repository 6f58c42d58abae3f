//! Cuts Markdown into passages: a paragraph, with the lists, tables and listings that it leads in to.

use pulldown_cmark::{Event, HeadingLevel, Options, Tag};
use safe_html::parser;

use crate::{links, sentences::sentences};

/// A passage takes no further block once it would grow past this many bytes.
const USUAL_BYTES: usize = 1_500;
/// A document's paragraphs lean on each other, so those of a section stay together up to this many bytes.
const SECTION_BYTES: usize = 1_000;
/// A longer block is cut between its sentences.
const LONGEST: usize = 4_000;
/// Every passage under a heading is searched with it, so only this many of its bytes count.
const LONGEST_HEADING: usize = 200;

pub struct Passage {
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    pub text: String,
    sentence_ends: Vec<usize>,
}

impl Passage {
    pub(crate) fn new(headings: Vec<String>, text: String) -> Self {
        let ends = sentences(&text).scan(0, |end, sentence| {
            *end += sentence.len();
            Some(*end)
        });
        Self { headings, sentence_ends: ends.collect(), text }
    }

    /// Joined, they are the text.
    pub fn sentences(&self) -> impl Iterator<Item = &str> {
        self.sentence_ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Grain {
    #[default]
    Paragraphs,
    Sections,
}

pub(crate) fn cut(markdown: &str, grain: Grain) -> Vec<Passage> {
    let mut cutter = Cutter { grain, ..Cutter::default() };
    let mut depth = 0;
    for (event, range) in parser(markdown, Options::empty()).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 {
                    cutter.block(&tag, markdown[range].trim());
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Rule if depth == 0 => cutter.close(),
            _ => {}
        }
    }
    cutter.close();
    cutter.passages
}

/// Removes the heading that all of a text's passages stand under, if there is one.
pub(crate) fn take_title(passages: &mut [Passage]) -> Option<String> {
    let title = passages.first()?.headings.first()?.clone();
    if passages.iter().any(|passage| passage.headings.first() != Some(&title)) {
        return None;
    }
    for passage in passages {
        passage.headings.remove(0);
    }
    Some(title)
}

#[derive(Default)]
struct Cutter {
    grain: Grain,
    passages: Vec<Passage>,
    headings: Vec<(HeadingLevel, String)>,
    open: String,
    /// The open passage ends with a subheading that it announced.
    is_led_in: bool,
}

impl Cutter {
    fn block(&mut self, tag: &Tag, source: &str) {
        match tag {
            Tag::Heading { level, .. } => {
                if self.leads_in() && self.headings.last().is_some_and(|(above, _)| above < level) {
                    self.add(source, false);
                    self.is_led_in = true;
                } else {
                    self.close();
                }
                let title = links::plain(source);
                self.headings.retain(|(above, _)| above < level);
                self.headings.push((*level, title[..title.floor_char_boundary(LONGEST_HEADING)].into()));
            }
            Tag::HtmlBlock if source.starts_with("<!--") && source.ends_with("-->") => {}
            // A paragraph that opens with a bold label is one more item about the same thing.
            _ => self.add(source, matches!(tag, Tag::Paragraph) && !source.starts_with("**")),
        }
    }

    fn add(&mut self, block: &str, starts_passage: bool) {
        let leads_in = std::mem::take(&mut self.is_led_in) || self.leads_in();
        let room = if leads_in { LONGEST } else { USUAL_BYTES };
        let fits_section = self.grain == Grain::Sections && self.open.len() + block.len() <= SECTION_BYTES;
        if starts_passage && !leads_in && !fits_section || self.open.len() + block.len() > room {
            self.close();
        }
        if !self.open.is_empty() {
            self.open.push_str("\n\n");
        }
        if block.len() <= LONGEST {
            return self.open.push_str(block);
        }
        for run in sentences(block).flat_map(runs) {
            if self.open.len() + run.len() > USUAL_BYTES {
                self.close();
            }
            self.open.push_str(run);
        }
        self.close();
    }

    fn leads_in(&self) -> bool {
        self.open.trim_end_matches('*').ends_with([':', '：', '?', '？'])
    }

    fn close(&mut self) {
        let text = self.open.trim();
        // A label by itself is what remains of navigation or of a picture.
        let is_label = || {
            text.strip_prefix("**")
                .and_then(|text| text.strip_suffix("**"))
                .is_some_and(|words| !words.contains(['*', ' ']))
        };
        if text.contains(char::is_alphanumeric) && !(self.grain == Grain::Sections && is_label()) {
            let headings = self.headings.iter().map(|(_, title)| title.clone());
            self.passages.push(Passage::new(headings.collect(), links::without_dangerous(text)));
        }
        self.open.clear();
    }
}

/// The sentence itself, unless it is endless: then stretches of it, cut at spaces where there are any.
fn runs(mut sentence: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let fitting = &sentence[..sentence.floor_char_boundary(USUAL_BYTES)];
        let space = fitting.rfind(' ').filter(|_| fitting.len() < sentence.len());
        let (run, rest) = sentence.split_at(space.map_or(fitting.len(), |space| space + 1));
        sentence = rest;
        (!run.is_empty()).then_some(run)
    })
}
