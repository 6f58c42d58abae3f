//! Separates inline `<think>` reasoning from the answer, wherever the chunks happen to end.

const OPENING: [&str; 2] = ["<think>", "<thinking>"];
const CLOSING: [&str; 2] = ["</think>", "</thinking>"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Section {
    #[default]
    Answer,
    Reasoning,
}

#[derive(Default)]
pub(crate) struct Splitter {
    section: Section,
    /// What may turn out to be the start of a tag.
    held: String,
    /// A tag right after a backtick in the answer is quoted, and stays in the answer.
    after_backtick: bool,
}

impl Splitter {
    pub fn push(&mut self, chunk: &str, mut emit: impl FnMut(Section, &str)) {
        let text = std::mem::take(&mut self.held) + chunk;
        let (mut start, mut end) = (0, text.len());
        for (at, _) in text.match_indices('<') {
            let is_quoted = if at == 0 { self.after_backtick } else { text[..at].ends_with('`') };
            if is_quoted && self.section == Section::Answer {
                continue;
            }
            let (rest, mut tags) = (&text[at..], OPENING.iter().chain(&CLOSING));
            if let Some(tag) = tags.clone().find(|tag| rest.starts_with(**tag)) {
                emit(self.section, &text[start..at]);
                self.section = if OPENING.contains(tag) { Section::Reasoning } else { Section::Answer };
                start = at + tag.len();
            } else if tags.any(|tag| tag.starts_with(rest)) {
                end = at;
            }
        }
        emit(self.section, &text[start..end]);
        if end > 0 {
            self.after_backtick = text[..end].ends_with('`');
        }
        self.held.push_str(&text[end..]);
    }

    pub fn finish(self, mut emit: impl FnMut(Section, &str)) {
        emit(self.section, &self.held);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    /// The answer and the reasoning of `text`, fed in chunks of `size` characters.
    fn split(text: &str, size: usize) -> [String; 2] {
        let mut sections = [String::new(), String::new()];
        let mut collect = |section: Section, text: &str| sections[section as usize].push_str(text);
        let mut splitter = Splitter::default();
        for chunk in text.chars().collect::<Vec<_>>().chunks(size) {
            splitter.push(&String::from_iter(chunk), &mut collect);
        }
        splitter.finish(collect);
        sections
    }

    #[test]
    fn what_only_looks_like_reasoning_stays_in_the_answer() {
        for text in ["1 < 2 <thin ice> and <th", "Models write `<think>` and `</think>`."] {
            assert_eq!(split(text, 1), [text, ""]);
        }
    }

    #[test]
    fn reasoning_that_is_never_closed_never_becomes_the_answer() {
        assert_eq!(split("<thinking>so far</thi", 3), ["", "so far</thi"]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn reasoning_is_parted_from_the_answer(before in "[a<>/ 思]{0,9}", thought in "[a<>/` 思]{0,9}", after in "[a<>/` 思]{0,9}", size in 1..12usize) {
            let text = format!("{before}<think>{thought}</think>{after}");
            prop_assert_eq!(split(&text, size), [before + &after, thought]);
        }

        #[test]
        fn the_chunks_make_no_difference(text in "(<think>|</think>|<thinking>|</thinking>|<|</|think|>|`|é| ){0,14}", size in 1..12usize) {
            prop_assert_eq!(split(&text, size), split(&text, usize::MAX));
        }
    }
}
