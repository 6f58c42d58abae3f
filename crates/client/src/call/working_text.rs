//! The text of an agent's working messages, which is its answer if no other comes.

/// More than this cannot be the answer, and is not kept.
const MOST_BYTES: usize = 4 << 20;

/// Most agents send each piece once. Some repeat all that they have said so far, and only all pieces tell which it is.
#[derive(Default)]
pub(super) struct WorkingText {
    /// All pieces joined, or the last one for as long as each has extended the one before.
    text: String,
    /// The pieces' lengths, for as long as each has extended the one before.
    lengths: Vec<usize>,
    is_too_long: bool,
}

impl WorkingText {
    pub fn push(&mut self, piece: &str) {
        let may_repeat = self.text.is_empty() || !self.lengths.is_empty();
        if piece.is_empty() || self.is_too_long {
            return;
        }
        if may_repeat && piece.len() > self.text.len() && piece.starts_with(&self.text) {
            self.text.push_str(&piece[self.text.len()..]);
            self.lengths.push(piece.len());
            self.is_too_long = piece.len() > MOST_BYTES;
            return;
        }
        let so_far = if may_repeat { self.lengths.iter().sum() } else { self.text.len() };
        self.is_too_long = so_far + piece.len() > MOST_BYTES;
        if !self.is_too_long {
            if may_repeat {
                self.text = self.lengths.drain(..).map(|length| &self.text[..length]).collect();
            }
            self.text.push_str(piece);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// None if some of it was not kept.
    pub fn take(&mut self) -> Option<String> {
        Some(std::mem::take(self)).filter(|taken| !taken.is_too_long).map(|taken| taken.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_repeats_only_if_all_of_them_are() {
        for (pieces, whole) in
            [(["1", "10", " EUR"], "110 EUR"), (["Se", "Sev", "Seven"], "Seven"), (["a", "b", "abc"], "ababc")]
        {
            let mut text = WorkingText::default();
            pieces.into_iter().for_each(|piece| text.push(piece));
            assert_eq!(text.take().unwrap(), whole);
        }
    }
}
