//! CSV as spreadsheets save it. Rows of prose, such as questions and answers, become sections, and others a table.

use csv::ReaderBuilder;

use crate::{
    Deadline, Unreadable, html,
    limits::{LONGEST_TEXT, MOST_NODES, Room},
    markdown::{Block, Document, Line, Style},
    text,
};

const DELIMITERS: [u8; 4] = *b"|,;\t";
const ROWS_SAMPLED: usize = 50;
/// A column whose cells are longer than this on average holds prose.
const PROSE: usize = 80;
/// Words of a column's name, best first.
const HEADING_COLUMNS: [&str; 6] = ["question", "questions", "title", "subject", "topic", "name"];
/// Whole names of the column that needs no label, best first.
const ANSWER_COLUMNS: [&str; 16] = [
    "answer",
    "answers",
    "a",
    "antwort",
    "réponse",
    "respuesta",
    "resposta",
    "risposta",
    "答案",
    "回答",
    "response",
    "body",
    "article body",
    "content",
    "text",
    "description",
];
/// A cell that has one of these is HTML, whatever it begins with.
const TAGS: [&str; 13] = [
    "</p>",
    "</a>",
    "</b>",
    "</i>",
    "</strong>",
    "</em>",
    "</span>",
    "</div>",
    "</li>",
    "</td>",
    "<br>",
    "<br/>",
    "<br />",
];

type Row = Vec<String>;

pub(crate) fn read(bytes: &[u8], deadline: Deadline) -> Result<Document, Unreadable> {
    let text = without_fence(text::decode(bytes, encoding_rs::UTF_8)?);
    let mut rows = match text.as_bytes() {
        // Excel's way of naming the delimiter.
        [b's', b'e', b'p', b'=', delimiter, b'\n', ..] => rows(&text[5..], *delimiter)?,
        _ => rows(&text, delimiter(&text))?,
    };

    let (place, mut warning) = header_place(&rows);
    let has_title = (1..rows.len()).contains(&place) && filled(&rows[0]) == 1 && !rows[0].concat().starts_with('#');
    let mut notes = Vec::from_iter(rows.drain(..place).map(|row| row.join(" ")));
    let title = has_title.then(|| notes.remove(0));
    let mut blocks = Vec::from_iter(notes.iter().map(|note| Block::Paragraph(Line::of(note))));

    if lacks_header(&rows) {
        warning = None;
        rows.insert(0, vec![String::new(); rows[0].len()]);
    }
    let mut cells = Cells { rooms: html::Rooms::default(), deadline };
    match rows.split_first().and_then(|(header, rows)| Some((header, rows, heading_column(header, rows)?))) {
        Some((header, rows, heading)) => {
            let (mut room, answer) = (Room(LONGEST_TEXT), answer_column(header, heading));
            for row in rows {
                deadline.check()?;
                room.take(header.iter().take(row.len()).map(String::len).sum())?;
                blocks.extend(cells.section(header, row, heading, answer)?);
            }
        }
        None => {
            let lines = rows.iter().map(|row| row.iter().map(|cell| cells.line(cell)).collect());
            blocks.extend(Block::table(lines.collect::<Result<_, _>>()?));
        }
    }
    Ok(Document { title, blocks, warning })
}

/// A table that was copied from a chat comes as a Markdown listing. Its lines keep their numbers.
fn without_fence(text: String) -> String {
    let listing = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    listing.and_then(|listing| Some(listing[listing.find('\n')?..].to_owned())).unwrap_or(text)
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The one that gives the most rows the same number of cells. Standing between two quotation marks counts too.
fn delimiter(text: &str) -> u8 {
    let fit = |delimiter: &u8| {
        let sample = reader(text, *delimiter).into_records().take(ROWS_SAMPLED).flatten();
        let widths = Vec::from_iter(sample.map(|row| row.len()).filter(|width| *width > 1));
        let commonest = widths.iter().map(|width| (widths.iter().filter(|other| *other == width).count(), *width));
        let between_quotes = text.matches(&format!("\"{}\"", char::from(*delimiter))).take(ROWS_SAMPLED).count();
        commonest.max().map(|(rows, width)| (rows + between_quotes, width))
    };
    DELIMITERS.into_iter().max_by_key(fit).unwrap_or(b',')
}

/// Without the empty ones.
fn rows(text: &str, delimiter: u8) -> Result<Vec<Row>, Unreadable> {
    // The parser lets an open quote swallow the rest of the file, and then this last row with it.
    let text = format!("{text}\n\0");
    let (mut rows, mut room, mut last_line) = (Vec::new(), Room(MOST_NODES), 1);
    for record in reader(&text, delimiter).records() {
        let record = record.map_err(|_| Unreadable::Broken)?;
        room.take(record.len())?;
        last_line = record.position().map_or(last_line, csv::Position::line);
        rows.push(Row::from_iter(record.iter().map(|cell| cell.trim().into())));
    }
    rows.pop().filter(|last| *last == ["\0"]).ok_or(Unreadable::OpenQuote(last_line))?;
    rows.retain(|row| filled(row) > 0);
    Ok(rows)
}

fn filled(row: &Row) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// Above the header there may be a title and notes, of one cell each, and a row that names groups of columns.
/// Such a row looks like a header that lacks a name, so a warning says when that is a guess.
fn header_place(rows: &[Row]) -> (usize, Option<String>) {
    let place = rows.iter().position(|row| filled(row) > 1).unwrap_or(rows.len());
    let has_digits = |row: &Row| row.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit()));
    let has_known_name = |row: &Row| {
        // An answer's column has names, such as "Text", that are values as often.
        row.iter().any(|cell| cell.len() > 1 && HEADING_COLUMNS.contains(&cell.to_lowercase().as_str()))
    };
    let [first, second, third, ..] = &rows[place..] else { return (place, None) };
    // The corner of a table whose rows have names is empty too.
    let has_gap = (1..second.len()).any(|at| !second[at].is_empty() && first.get(at).is_none_or(String::is_empty));
    if !has_gap || filled(first) >= filled(second) || has_digits(second) {
        (place, None)
    } else if (has_digits(third) && !first[0].is_empty()) || (has_known_name(second) && !has_known_name(first)) {
        (place + 1, None)
    } else {
        let names = Vec::from_iter(first.iter().map(String::as_str).filter(|name| !name.is_empty())).join(", ");
        let names = &names[..names.floor_char_boundary(PROSE)];
        let advice = "If the names are in the next row, delete this one.";
        (place, Some(format!("The row “{names}” is read as the header, though it leaves a column unnamed. {advice}")))
    }
}

/// Whether the first row asks a question, or holds prose, in a column where most others do.
fn lacks_header(rows: &[Row]) -> bool {
    let Some((first, others)) = rows.split_first() else { return false };
    let kinds: [fn(&String) -> bool; 2] = [|cell| cell.ends_with(['?', '？']), |cell| cell.chars().count() > PROSE];
    let sample = &others[..others.len().min(ROWS_SAMPLED)];
    kinds.into_iter().any(|is_of_kind| {
        let alike = |column: usize| sample.iter().filter(|row| row.get(column).is_some_and(is_of_kind)).count();
        first.iter().enumerate().any(|(column, cell)| is_of_kind(cell) && alike(column) * 2 > sample.len())
    })
}

/// None for rows that read better as a table.
fn heading_column(header: &Row, rows: &[Row]) -> Option<usize> {
    // For each column: its characters, its cells with words, and its questions.
    let mut counts = vec![(0, 0, 0); header.len()];
    for row in rows {
        for ((length, worded, asking), cell) in counts.iter_mut().zip(row) {
            *length += cell.chars().count();
            *worded += usize::from(cell.contains(char::is_alphabetic));
            *asking += usize::from(cell.ends_with(['?', '？']));
        }
    }
    let named = |words: &[&str]| {
        let has = |name: &String, word| name.split([' ', '_']).any(|part| part.eq_ignore_ascii_case(word));
        let is_worded = |column: &usize| counts[*column].1 * 2 > rows.len();
        words.iter().find_map(|word| (0..header.len()).filter(is_worded).find(|column| has(&header[*column], word)))
    };
    let questions = counts.iter().position(|(.., asking)| asking * 2 > rows.len()).or(named(&HEADING_COLUMNS[..2]));
    let has_prose = counts.iter().any(|(length, ..)| *length > PROSE * rows.len());
    let short = counts.iter().position(|(length, worded, _)| worded * 2 > rows.len() && *length <= PROSE * rows.len());
    questions.or(named(&HEADING_COLUMNS).or(short).filter(|_| has_prose))
}

/// The one that is named so, or without a header the one after the heading.
fn answer_column(header: &Row, heading: usize) -> Option<usize> {
    let names = Vec::from_iter(header.iter().map(|name| name.to_lowercase().replace('_', " ")));
    let named = ANSWER_COLUMNS.iter().find_map(|known| names.iter().position(|name| name == known));
    named.or((filled(header) == 0).then_some(heading + 1))
}

/// Reads the cells of one file, which share its limits.
struct Cells {
    rooms: html::Rooms,
    deadline: Deadline,
}

impl Cells {
    /// The answer is the section's text, and the other cells follow it under their columns' names.
    fn section(
        &mut self,
        header: &Row,
        row: &Row,
        heading: usize,
        answer: Option<usize>,
    ) -> Result<Vec<Block>, Unreadable> {
        let title = self.line(row.get(heading).map_or("", String::as_str))?;
        let mut blocks = Vec::from_iter((!title.is_empty()).then_some(Block::Heading(2, title)));
        let (mut long_cells, mut items) = (Vec::new(), Vec::new());
        for (column, cell) in row.iter().enumerate().filter(|(column, _)| *column != heading) {
            let name = header.get(column).filter(|name| !name.is_empty());
            let label = name.map(|name| Line::of(&format!("{name}:")));
            let text = self.blocks(cell)?;
            match text.as_slice() {
                [] => {}
                _ if Some(column) == answer => blocks.extend(text),
                [Block::Paragraph(_)] => {
                    items.push(vec![Block::Paragraph(Line::joined(label.into_iter().chain([Block::flattened(text)])))]);
                }
                _ => long_cells.extend(label.map(Block::Paragraph).into_iter().chain(text)),
            }
        }
        blocks.extend(long_cells);
        blocks.extend((!items.is_empty()).then_some(Block::List { start: None, items }));
        Ok(blocks)
    }

    fn blocks(&mut self, cell: &str) -> Result<Vec<Block>, Unreadable> {
        if !is_html(cell) {
            return Ok(cell
                .split("\n\n")
                .map(paragraph)
                .filter(|line| !line.is_empty())
                .map(Block::Paragraph)
                .collect());
        }
        let lowered = |block| match block {
            Block::Heading(level, line) => Block::Heading(level + 2, line),
            block => block,
        };
        Ok(html::article(cell, &mut self.rooms, self.deadline)?.into_iter().map(lowered).collect())
    }

    fn line(&mut self, cell: &str) -> Result<Line, Unreadable> {
        if is_html(cell) { self.blocks(cell).map(Block::flattened) } else { Ok(Line::of(cell)) }
    }
}

/// Help desks export their articles as HTML.
fn is_html(cell: &str) -> bool {
    (cell.starts_with('<') && cell.ends_with('>') && cell.contains("</"))
        || (cell.contains('<') && TAGS.iter().any(|tag| cell.contains(tag)))
}

fn paragraph(text: &str) -> Line {
    let mut line = Line::default();
    for part in text.lines() {
        line.push(part, &Style::default());
        line.push_break();
    }
    line
}
