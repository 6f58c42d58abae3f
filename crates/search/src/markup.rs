//! Takes out of Markdown and MDX what a site generator would act on: imports, tags, comments and directives.
//!
//! A Markdown parser cannot do this, because it takes JSX for text, and the Markdown inside a tag for HTML.

use std::collections::HashSet;

use crate::tag::{attribute, is_hidden, tag_length};

/// A `<` or `{` that is not closed within this many bytes is text. It also bounds the work that each one causes.
const LONGEST_TAG: usize = 2_000;
const DEEPEST_INDENT: usize = 100;
/// Elements whose content is not for reading.
const UNREAD: [&str; 9] = ["script", "style", "nav", "svg", "iframe", "video", "template", "head", "Head"];
/// Elements that need no closing tag.
const VOID: [&str; 5] = ["img", "br", "hr", "p", "li"];
/// They need none either, but without attributes they are placeholders, as in `copy <source>`.
const VOID_WITH_ATTRIBUTES: [&str; 4] = ["input", "source", "meta", "link"];
/// Any other name in lower case is the writer's own XML.
const HTML: &str = "a abbr article aside audio b blockquote body button caption center cite code col colgroup dd del details \
    div dl dt em figcaption figure font footer form h1 h2 h3 h4 h5 h6 header html i ins kbd label main mark ol picture pre \
    q s samp section small span strike strong sub summary sup table tbody td textarea tfoot th thead tr tt u ul var";

/// Listings and inline code stay as they are, and so does a placeholder such as `<your name>`.
pub(crate) fn strip(text: &str) -> String {
    let outside_listings = text.split("```").step_by(2);
    let outside_code = outside_listings.flat_map(str::lines).flat_map(|line| line.split('`').step_by(2));
    let closed = outside_code.flat_map(|prose| prose.split("</").skip(1).map(name_of)).collect();
    let pointing =
        ["aria-controls=\"", "href=\"#", "target=\"#"].into_iter().flat_map(|opening| text.split(opening).skip(1));
    let targets = pointing.filter_map(|rest| near(rest).split('"').next()).collect();
    let mut stripper = Stripper { closed, targets, out: String::with_capacity(text.len()), ..Stripper::default() };
    let mut rest = text;
    while !rest.is_empty() {
        rest = stripper.line(rest);
    }
    stripper.out
}

#[derive(Default)]
struct Stripper<'a> {
    out: String,
    /// The names that have a closing tag somewhere.
    closed: HashSet<&'a str>,
    /// The ids that a link or a button opens.
    targets: HashSet<&'a str>,
    /// Ends that were looked for in vain, and so are not in the rest of the text either.
    missing: HashSet<String>,
    /// The marks that opened the listing under way.
    fence: Option<&'a str>,
    /// How many elements are open. Their content is indented for looks, which Markdown would take for a listing.
    depth: usize,
    /// The indentation to remove, known from the first line after a tag.
    indent: Option<usize>,
    /// The indentation of the text of each open MkDocs note or tab.
    notes: Vec<usize>,
    is_in_list: bool,
    /// Whether an indented line would go on with a paragraph, and so be no listing.
    is_in_paragraph: bool,
    link: Option<&'a str>,
}

impl<'a> Stripper<'a> {
    /// Handles one line, or more if a tag or statement spans them, and returns what follows.
    fn line(&mut self, text: &'a str) -> &'a str {
        let (line, after) = text.split_at(text.find('\n').map_or(text.len(), |end| end + 1));
        let content = line.trim();
        let spaces = line.len() - line.trim_start_matches([' ', '\t']).len();
        if self.fence.is_none() && !content.is_empty() {
            self.notes.retain(|indent| *indent <= spaces);
        }
        let cut = match self.notes.last() {
            Some(indent) => spaces.min(*indent),
            None if self.depth > 0 && !content.is_empty() => spaces.min(*self.indent.get_or_insert(spaces)),
            None => 0,
        };
        if self.fence.is_none() && self.is_indented_listing(&line[cut..]) {
            self.out.push_str(&line[cut..]);
            return after;
        }
        let marks = fence_of(content);
        if self.fence.is_some() || marks.is_some() {
            self.fence = match self.fence {
                Some(open) => Some(open).filter(|open| marks != Some(content) || !content.starts_with(open)),
                None => marks,
            };
            self.out.push_str(&line[cut..]);
            return after;
        }
        if let Some(after) = after_statement(text) {
            return after;
        }
        if let Some(title) = directive_title(content) {
            self.label(title);
            self.notes.extend((!content.starts_with(':')).then_some(spaces + 4));
            self.is_in_paragraph = false;
            return after;
        }
        self.prose(&text[cut..])
    }

    /// It has to see every line outside fences.
    fn is_indented_listing(&mut self, line: &str) -> bool {
        let (content, is_indented) = (line.trim(), line.starts_with("    ") || line.starts_with('\t'));
        let is_listing = is_indented && self.depth == 0 && !self.is_in_list && !self.is_in_paragraph;
        if !is_indented && !content.is_empty() {
            let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_item = ["- ", "* ", "+ ", ". ", ") "].iter().any(|mark| after_number.starts_with(mark));
            self.is_in_list = is_item || self.is_in_list && (self.is_in_paragraph || line.starts_with(' '));
        }
        self.is_in_paragraph = !is_listing && !content.is_empty() && !content.starts_with('#');
        is_listing
    }

    fn prose(&mut self, mut text: &'a str) -> &'a str {
        while let Some(at) = text.find(['\n', '`', '\\', '<', '{']) {
            self.out.push_str(&text[..at]);
            text = &text[at..];
            let taken = match text.as_bytes()[0] {
                b'\n' => {
                    self.out.push('\n');
                    return &text[1..];
                }
                b'`' => Some(self.code(text)),
                b'\\' => self.escape(text),
                b'<' if text.starts_with("<!--") => self.skip_past(text, "-->"),
                b'<' => self.tag(text),
                _ => self.braces(text),
            };
            text = taken.unwrap_or_else(|| {
                self.out.push_str(&text[..1]);
                &text[1..]
            });
        }
        self.out.push_str(text);
        ""
    }

    fn code(&mut self, text: &'a str) -> &'a str {
        let (marks, rest) = text.split_at(text.len() - text.trim_start_matches('`').len());
        let line = near(rest).split('\n').next().unwrap_or_default();
        let (code, rest) = text.split_at(marks.len() + line.find(marks).map_or(0, |end| end + marks.len()));
        self.out.push_str(code);
        rest
    }

    /// Converters escape punctuation that means nothing in the middle of a line.
    fn escape(&mut self, text: &'a str) -> Option<&'a str> {
        let escaped = text[1..].chars().next().filter(char::is_ascii_punctuation)?;
        let opens_line = self.out.chars().rev().take(12).take_while(|&c| c != '\n').all(|c| c == ' ' || c.is_numeric());
        // A bare `!` would make an image of the link behind it.
        if opens_line || !".-+()!".contains(escaped) || text.starts_with("\\![") {
            self.out.push('\\');
        }
        self.out.push(escaped);
        Some(&text[2..])
    }

    /// MDX comments and spaces, Liquid and Hugo tags, and the ids of headings.
    fn braces(&mut self, text: &'a str) -> Option<&'a str> {
        if text.starts_with("{/*") {
            return self.skip_past(text, "*/}");
        }
        if text.strip_prefix("{%").is_some_and(|tag| tag.trim_start_matches(['-', ' ']).starts_with("comment")) {
            let rest = self.skip_past(text, "endcomment")?;
            return self.skip_past(rest, "%}");
        }
        if let Some(rest) = text.strip_prefix("{' '}").or_else(|| text.strip_prefix("{\" \"}")) {
            self.out.push(' ');
            return Some(rest);
        }
        let pairs = [("{%", "%}"), ("{{<", ">}}"), ("{{%", "%}}"), ("{#", "}"), ("{: ", "}")];
        let (_, end) = pairs.into_iter().find(|(start, _)| text.starts_with(start))?;
        near(text).find(end).map(|at| &text[at + end.len()..])
    }

    fn skip_past(&mut self, text: &'a str, end: &str) -> Option<&'a str> {
        let rest = if self.missing.contains(end) { None } else { text.split_once(end) };
        if rest.is_none() {
            self.missing.insert(end.into());
        }
        rest.map(|(_, rest)| rest)
    }

    /// What follows an element whose content begins `text`. A `p` or an `li` also ends with the next or with its parent.
    fn skip_element(&mut self, text: &'a str, name: &str) -> Option<&'a str> {
        let (mut open, mut others_open, needs_no_end) = (1, 0, matches!(name, "p" | "li"));
        for (at, _) in text.match_indices('<').take_while(|_| !self.missing.contains(name)) {
            let (is_closing, rest) = (text[at..].starts_with("</"), &text[at..]);
            let (other, Some(length)) = (name_of(&rest[1 + usize::from(is_closing)..]), tag_length(near(rest))) else {
                continue;
            };
            let (is_same, step) = (other.eq_ignore_ascii_case(name), if is_closing { -1 } else { 1 });
            if other.is_empty() || rest[..length].ends_with("/>") || (!is_same && VOID.contains(&other)) {
                continue;
            }
            if needs_no_end && others_open == 0 && is_same != is_closing {
                return Some(rest);
            }
            match is_same {
                false => others_open += step,
                true if !needs_no_end || others_open == 0 => open += step,
                true => {}
            }
            if open == 0 {
                return Some(&rest[length..]);
            }
        }
        self.missing.insert(name.into());
        needs_no_end.then(|| text.find("\n\n").map_or("", |end| &text[end..]))
    }

    fn tag(&mut self, text: &'a str) -> Option<&'a str> {
        let is_closing = text.starts_with("</");
        let inner = &text[1 + usize::from(is_closing)..];
        let name = name_of(inner);
        if name.is_empty() || !inner[name.len()..].starts_with(|c: char| c.is_whitespace() || c == '>' || c == '/') {
            return None;
        }
        let (tag, rest) = text.split_at(tag_length(near(text))?);
        let is_void = VOID.contains(&name) || VOID_WITH_ATTRIBUTES.contains(&name) && tag.contains('=');
        let is_component = name.starts_with(char::is_uppercase) || name.contains('-');
        let is_known = is_component || UNREAD.contains(&name) || HTML.split_whitespace().any(|known| known == name);
        let stands_alone = is_void || tag.ends_with("/>");
        if !is_void && !(is_known && (stands_alone || self.closed.contains(name))) {
            return None;
        }
        let has_content = !stands_alone || matches!(name, "p" | "li") && !tag.ends_with("/>");
        if !is_closing
            && has_content
            && (UNREAD.contains(&name) || is_hidden(name, tag, |id| self.targets.contains(id)))
        {
            return self.skip_element(rest, name);
        }
        if !stands_alone {
            self.depth = if is_closing { self.depth.saturating_sub(1) } else { self.depth + 1 };
        }
        let spaces =
            self.out.bytes().rev().take(DEEPEST_INDENT).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_own_line = self.out[..self.out.len() - spaces].ends_with('\n');
        if is_own_line {
            self.indent = None;
            self.out.truncate(self.out.len() - spaces);
        }
        self.replace(name, tag, is_closing);
        Some(if is_own_line { rest.trim_start_matches([' ', '\t']) } else { rest })
    }

    /// Writes the Markdown that a tag stands for, if any.
    fn replace(&mut self, name: &str, tag: &'a str, is_closing: bool) {
        match (name, is_closing) {
            ("a", false) => {
                self.link = attribute(tag, "href").filter(|address| !address.contains([' ', '(', ')']));
                self.out.extend(self.link.map(|_| '['));
            }
            ("a", true) => self.out.extend(self.link.take().map(|address| format!("]({address})"))),
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", false) => {
                self.out.extend(["\n\n", &"######"[..usize::from(name.as_bytes()[1] - b'0')], " "]);
            }
            ("summary", false) => self.out.push_str("\n\n###### "),
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "summary" | "p" | "tr", true) => self.out.push('\n'),
            ("li", false) => self.out.push_str("\n- "),
            ("br", _) | ("td" | "th", true) => self.out.push(' '),
            ("code" | "kbd", _) => self.out.push('`'),
            // A component shows its title, as a step, a tab or a question that unfolds does.
            (_, false) if name.starts_with(char::is_uppercase) && !tag.ends_with("/>") => {
                self.label(attribute(tag, "title").or_else(|| attribute(tag, "label")).unwrap_or_default());
            }
            _ => {}
        }
    }

    fn label(&mut self, title: &str) {
        self.out.push_str(&if title.is_empty() { String::new() } else { format!("\n**{title}**\n\n") });
    }
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TAG)]
}

fn name_of(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-').unwrap_or(text.len());
    if text.starts_with(|c: char| c.is_ascii_alphabetic()) { &text[..end] } else { "" }
}

fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !info.contains('`')).then_some(marks)
}

/// What follows an `import` or `export` of MDX. A sentence that begins with either word is no statement.
fn after_statement(text: &str) -> Option<&str> {
    let is_export = ["export const ", "export default ", "export function "].iter().any(|s| text.starts_with(s));
    if !is_export && !text.starts_with("import ") {
        return None;
    }
    let (mut end, mut open) = (0, 0);
    for line in text.split_inclusive('\n').take(200) {
        end += line.len();
        open += line.matches(['{', '(', '[']).count() as isize - line.matches(['}', ')', ']']).count() as isize;
        if open <= 0 {
            let names_module = [" from '", " from \"", "import '", "import \""].iter().any(|s| line.contains(s));
            return (is_export || names_module).then_some(&text[end..]);
        }
    }
    None
}

/// For a line such as `:::tip Title`, `:::`, `!!! note "Title"` or `=== "Title"`: its title, which may be empty.
fn directive_title(line: &str) -> Option<&str> {
    if let Some(tab) = line.strip_prefix("=== \"") {
        return tab.strip_suffix('"');
    }
    let rest = [":::", "!!! ", "??? "].iter().find_map(|mark| line.strip_prefix(mark))?;
    let title = rest.trim_start_matches([':', ' ']).trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
    Some(if title.starts_with('{') { "" } else { title.trim_matches([' ', '[', ']', '"', ':']) })
}
