//! Splits text into sentences.

/// Splits after each sentence, and after each line of a list, table or listing. The pieces joined are the text.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (sentence, after) = rest.split_at(first_end(rest));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn first_end(text: &str) -> usize {
    let mut from = 0;
    while let Some(found) = text[from..].find(|c| is_stop(c) || c == '\n') {
        let (before, at_mark) = text.split_at(from + found);
        let after_marks = at_mark.trim_start_matches(|c| is_stop(c) || is_closer(c));
        let next = after_marks.trim_start();
        let gap = &after_marks[..after_marks.len() - next.len()];
        from = text.len() - next.len();
        let ends = match at_mark.as_bytes()[0] {
            // A line that merely wraps goes on with a word.
            b'\n' => gap != "\n" || !next.starts_with(char::is_alphabetic),
            b'.' => gap.contains('\n') || !gap.is_empty() && !is_numbering_or_abbreviation(before),
            b'!' | b'?' => !gap.is_empty(),
            _ => true,
        };
        if ends {
            return from;
        }
    }
    text.len()
}

fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟')
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '*' | '_' | '`' | '”' | '’' | '»' | '」' | '』' | '）')
}

fn is_numbering_or_abbreviation(before_the_dot: &str) -> bool {
    let is_numbering = matches!(before_the_dot.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9']);
    is_numbering || ["e.g", "i.e", "Mr", "Mrs", "Ms", "Dr"].iter().any(|short| before_the_dot.ends_with(short))
}
