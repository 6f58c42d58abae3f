//! Follows a page's instructions, and notes the text that they draw.

use std::{collections::HashMap, rc::Rc};

use lopdf::{Dictionary, Document, Object, ObjectId, content::Content};

use super::{
    file::{Entries, LARGEST_STREAM, cause},
    font::Font,
    fragment::{Fragment, Place},
    matrix::Matrix,
    paint::{Paint, sets_white},
};
use crate::{
    Deadline, Unreadable,
    limits::{DEEPEST, LONGEST_TEXT, MOST_NODES, Room},
    markdown::{Style, link_target},
};

/// Forms can draw each other in a circle.
const DEEPEST_FORM: usize = 8;
const MOST_FONTS: usize = 5_000;
const MOST_LINKS_ON_A_PAGE: usize = 500;

type Read<T = ()> = Result<T, Unreadable>;

#[derive(Default)]
pub(super) struct Page {
    /// In the order in which they are drawn, which is nearly always the order of reading.
    pub fragments: Vec<Fragment>,
    pub has_pictures: bool,
    pub has_filled_fields: bool,
    /// On no background, so that it was left out.
    pub has_white_text: bool,
    /// If it has sideways text, the clockwise turn that would make that level.
    pub sideways: Option<f32>,
}

pub(super) struct Reader<'a> {
    file: &'a Document,
    deadline: Deadline,
    /// By the addresses of their dictionaries, as not every font has an id.
    fonts: HashMap<*const Dictionary, Font<'a>>,
    text: Room,
    spans: Room,
    page: Page,
    paint: Paint,
    /// The part of the page that is shown.
    area: Option<[f32; 4]>,
    /// The area and the address of each link on the page.
    links: Vec<([f32; 4], Rc<str>)>,
    follows_space: bool,
    /// The text that the file gives in place of the glyphs that are being drawn. The first of them takes it.
    actual_text: Option<String>,
}

/// What `q` saves and `Q` restores.
#[derive(Clone, Copy)]
struct State<'a> {
    to_page: Matrix,
    font: Option<Entries<'a>>,
    size: f32,
    letter_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
    rise: f32,
    is_white: bool,
    /// Letters are only filled. An outline shows a white one, and a scan's text is not drawn at all.
    fills_text: bool,
    line_width: f32,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a Document, deadline: Deadline) -> Self {
        let (text, spans, page) = (Room(LONGEST_TEXT), Room(MOST_NODES), Page::default());
        let (fonts, links, paint) = (HashMap::new(), Vec::new(), Paint::default());
        Self {
            file,
            deadline,
            fonts,
            text,
            spans,
            page,
            paint,
            area: None,
            links,
            follows_space: false,
            actual_text: None,
        }
    }

    pub fn page(&mut self, id: ObjectId) -> Read<Page> {
        let page = self.turned_page(id, 0.0)?;
        match page.sideways {
            Some(turn) if page.fragments.is_empty() => self.turned_page(id, turn),
            _ => Ok(page),
        }
    }

    fn turned_page(&mut self, id: ObjectId, turn: f32) -> Read<Page> {
        self.deadline.check()?;
        let page = Entries { file: self.file, dictionary: self.file.get_dictionary(id).map_err(cause)? };
        let degrees = page.inherited("Rotate").and_then(|degrees| degrees.as_float().ok());
        let to_page = Matrix::clockwise(degrees.unwrap_or(0.0) + turn);
        let area = |name| {
            let corners = page.inherited(name)?.as_array().ok()?.iter().filter_map(|corner| corner.as_float().ok());
            to_page.area(&Vec::from_iter(corners)).filter(|[left, bottom, right, top]| left < right && bottom < top)
        };
        self.area = area("CropBox").or_else(|| area("MediaBox"));
        let annotations = || page.list("Annots").filter_map(|annotation| Entries::of(page.file, annotation));
        self.page.has_filled_fields = annotations().any(is_filled_field);
        self.links = annotations().filter_map(|found| link(found, to_page)).take(MOST_LINKS_ON_A_PAGE).collect();

        let content = self.file.get_page_content_with_limit(id, LARGEST_STREAM).map_err(cause)?;
        let resources = page.inherited("Resources").and_then(|resources| Entries::of(self.file, resources));
        let state = State {
            to_page,
            font: None,
            size: 0.0,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            is_white: false,
            fills_text: true,
            line_width: 1.0,
        };
        (self.actual_text, self.paint) = (None, Paint::default());
        self.run(&content, resources, state, 0)?;
        Ok(std::mem::take(&mut self.page))
    }

    fn run(&mut self, content: &[u8], resources: Option<Entries<'a>>, mut state: State<'a>, depth: usize) -> Read {
        let (mut saved, mut line, mut pen) = (Vec::new(), Matrix::IDENTITY, Matrix::IDENTITY);
        for operation in Content::decode_iter(content).map_while(Result::ok) {
            self.deadline.check()?;
            let (operator, operands) = (operation.operator.as_str(), operation.operands.as_slice());
            let numbers = Vec::from_iter(operands.iter().filter_map(|operand| operand.as_float().ok()));
            let resource = |kind| resources?.entries(kind)?.get(operands.first()?.as_name().ok()?);
            match (operator, numbers.as_slice()) {
                ("q", _) if saved.len() < DEEPEST => saved.push(state),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("cm", _) => state.to_page = Matrix::of(&numbers).then(state.to_page),
                ("Tf", &[size]) => {
                    (state.font, state.size) = (resource("Font").and_then(|font| Entries::of(self.file, font)), size);
                }
                ("Tc", &[spacing]) => state.letter_spacing = spacing,
                ("Tw", &[spacing]) => state.word_spacing = spacing,
                ("\"", &[word, letter]) => (state.word_spacing, state.letter_spacing) = (word, letter),
                ("Tz", &[percent]) => state.stretch = percent / 100.0,
                ("Ts", &[rise]) => state.rise = rise,
                ("Tr", &[mode]) => state.fills_text = mode == 0.0,
                ("w", &[width]) => state.line_width = width,
                ("TL", &[leading]) => state.leading = leading,
                ("TD", &[_, y]) => state.leading = -y,
                ("Do", _) => self.draw(resource("XObject"), resources, state, depth)?,
                ("BDC", _) => self.actual_text = operands.last().and_then(actual_text),
                ("EMC", _) => self.actual_text = None,
                ("BI", _) => self.add_picture(state.to_page),
                _ => self.paint.follow(operator, &numbers, state.to_page, state.is_white, state.line_width),
            }
            state.is_white = sets_white(operator, &numbers).unwrap_or(state.is_white);
            let new_line = match (operator, numbers.as_slice()) {
                ("BT", _) => Some(Matrix::IDENTITY),
                ("Tm", _) => Some(Matrix::of(&numbers)),
                ("Td" | "TD", &[x, y]) => Some(Matrix::shift(x, y).then(line)),
                ("T*" | "'" | "\"", _) => Some(Matrix::shift(0.0, -state.leading).then(line)),
                _ => None,
            };
            if let Some(start) = new_line {
                (line, pen) = (start, start);
            }
            match (operator, operands.last()) {
                ("Tj" | "'" | "\"", Some(text)) => self.show(std::slice::from_ref(text), &state, &mut pen)?,
                ("TJ", Some(Object::Array(parts))) => self.show(parts, &state, &mut pen)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A picture, or a form: a part of the page that is kept apart.
    fn draw(&mut self, object: Option<&'a Object>, outer: Option<Entries<'a>>, state: State<'a>, depth: usize) -> Read {
        let Some(Object::Stream(stream)) = object else { return Ok(()) };
        let form = Entries { file: self.file, dictionary: &stream.dict };
        if form.name("Subtype") != Some(b"Form") {
            self.add_picture(state.to_page);
        } else if depth < DEEPEST_FORM {
            let content = stream.get_plain_content_with_limit(LARGEST_STREAM).map_err(cause)?;
            let to_page = Matrix::of(&form.numbers("Matrix")).then(state.to_page);
            self.run(&content, form.entries("Resources").or(outer), State { to_page, ..state }, depth + 1)?;
        }
        Ok(())
    }

    fn add_picture(&mut self, to_page: Matrix) {
        self.page.has_pictures = true;
        self.paint.add_picture(to_page);
    }

    /// `parts` are strings, and numbers that move the pen between them.
    fn show(&mut self, parts: &[Object], state: &State<'a>, pen: &mut Matrix) -> Read {
        let Some(entries) = state.font else { return Ok(()) };
        let key = std::ptr::from_ref(entries.dictionary);
        if self.fonts.len() > MOST_FONTS {
            return Err(Unreadable::TooLarge);
        }
        let mut font = self.fonts.remove(&key).map_or_else(|| Font::of(entries), Ok)?;
        let style = Style { bold: font.is_bold, code: font.is_fixed_width, superscript: state.rise > 0.0, link: None };
        for part in parts {
            let Object::String(codes, _) = part else {
                let back = part.as_float().unwrap_or(0.0) / 1_000.0 * state.size;
                *pen = Matrix::shift(-back * state.stretch, 0.0).then(*pen);
                continue;
            };
            for code in codes.chunks(font.code_length) {
                self.deadline.check()?;
                let (letters, width) = font.glyph(code);
                let to_page = pen.then(state.to_page);
                let ((left, y), width) = (to_page.apply(0.0, 0.0), width * state.size);
                let (right, size) = (to_page.apply(width * state.stretch, 0.0).0, to_page.height() * state.size.abs());
                let is_on_page = self.area.is_none_or(|[west, south, east, north]| {
                    (west - size..=east).contains(&left) && (south - size..=north).contains(&y)
                });
                if state.is_white && state.fills_text && !self.paint.covers((left + right) / 2.0, y + size * 0.3) {
                    self.follows_space = true;
                    self.page.has_white_text |= is_on_page && !letters.trim().is_empty();
                } else if is_on_page && to_page.is_level() {
                    let actual = self.actual_text.as_mut().map(std::mem::take);
                    self.add(actual.as_deref().unwrap_or(letters), Place { left, right, y, size }, &style)?;
                } else if is_on_page && !letters.trim().is_empty() {
                    // Slanted text is a watermark.
                    self.page.sideways = self.page.sideways.or(to_page.turn_to_level());
                }
                let spacing = state.letter_spacing + if code == b" " { state.word_spacing } else { 0.0 };
                *pen = Matrix::shift((width + spacing) * state.stretch, 0.0).then(*pen);
            }
        }
        self.fonts.insert(key, font);
        Ok(())
    }

    fn add(&mut self, letters: &str, at: Place, style: &Style) -> Read {
        if letters.trim().is_empty() {
            self.follows_space |= !letters.is_empty();
            if let Some(last) = self.page.fragments.last_mut().filter(|_| letters.is_empty()) {
                last.place.right = last.place.right.max(at.right.min(last.place.right + at.size));
            }
            return Ok(());
        }
        let (x, y) = ((at.left + at.right) / 2.0, at.y + at.size * 0.3);
        let covers =
            |[left, bottom, right, top]: &[f32; 4]| (*left..*right).contains(&x) && (*bottom..*top).contains(&y);
        let link = self.links.iter().find(|(area, _)| covers(area)).map(|(_, address)| address.clone());
        let superscript = letters.starts_with(|c: char| c.is_ascii_digit() || "-−".contains(c))
            && (style.superscript || self.page.fragments.last().is_some_and(|last| last.has_superscript_at(at)));
        let (style, follows_space) =
            (Style { link, superscript, ..style.clone() }, std::mem::take(&mut self.follows_space));

        let fragments = &mut self.page.fragments;
        let mut is_new_span = fragments.last().and_then(|last| last.spans.last()).is_none_or(|last| last.1 != style);
        if !fragments.last_mut().is_some_and(|last| last.extend(letters, at, &style, follows_space)) {
            fragments.push(Fragment { place: at, spans: vec![(letters.into(), style.clone())] });
            is_new_span = true;
        }
        self.spans.take(is_new_span.into())?;
        self.text.take(letters.len() + if is_new_span { style.length() } else { 0 })
    }
}

fn actual_text(properties: &Object) -> Option<String> {
    lopdf::decode_text_string(properties.as_dict().ok()?.get(b"ActualText").ok()?).ok()
}

fn link(annotation: Entries, to_page: Matrix) -> Option<([f32; 4], Rc<str>)> {
    let address = link_target(str::from_utf8(annotation.entries("A")?.get("URI")?.as_str().ok()?).ok()?)?;
    Some((to_page.area(&annotation.numbers("Rect"))?, address))
}

fn is_filled_field(annotation: Entries) -> bool {
    annotation.name("Subtype") == Some(b"Widget")
        && match annotation.inherited("V") {
            Some(Object::String(text, _)) => !text.is_empty(),
            Some(Object::Name(state)) => state != b"Off",
            Some(Object::Array(choices)) => !choices.is_empty(),
            _ => false,
        }
}
