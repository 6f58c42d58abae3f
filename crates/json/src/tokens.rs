//! Stepping through text that is known to be JSON.

/// Each string, number, word and mark of punctuation.
#[derive(Clone)]
pub(crate) struct Tokens<'a>(pub &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_ascii_start();
        let length = match text.as_bytes() {
            [] => return None,
            [b'{' | b'}' | b'[' | b']' | b',' | b':', ..] => 1,
            string @ [b'"', ..] => string_length(string),
            word => word.iter().take_while(|byte| !matches!(byte, b',' | b']' | b'}' | ..=b' ')).count(),
        };
        let (token, rest) = text.split_at(length);
        self.0 = rest;
        Some(token)
    }
}

impl<'a> Tokens<'a> {
    /// The next value with all that it holds. None at the end of an array or an object.
    pub fn value(&mut self) -> Option<&'a str> {
        let (start, mut depth) = (self.0.trim_ascii_start(), 0usize);
        loop {
            match self.next()?.as_bytes()[0] {
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if depth == 0 {
                return Some(&start[..start.len() - self.0.len()]);
            }
        }
    }
}

/// Of the string that `bytes` begin with, with both quotes. One that is not closed takes all of them.
pub fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(step) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + step] == b'"' {
            return at + step + 1;
        }
        at += step + 2;
    }
    bytes.len()
}

/// `json` without blanks and needless escapes, or None if it has neither. Python escapes every letter beyond ASCII, which
/// neither a model nor a search could read.
pub(crate) fn tidied(json: &str) -> serde_json::Result<Option<String>> {
    let has_needless_escape = |text: &str| text.contains("\\u") || text.contains("\\/");
    let has_blanks = || json.bytes().any(|byte| byte <= b' ') && Tokens(json).map(str::len).sum::<usize>() < json.len();
    if !has_needless_escape(json) && !has_blanks() {
        return Ok(None);
    }
    let mut tidy = String::with_capacity(json.len());
    for token in Tokens(json) {
        if token.starts_with('"') && has_needless_escape(token) {
            tidy += &serde_json::to_string(&serde_json::from_str::<String>(token)?)?;
        } else {
            tidy += token;
        }
    }
    Ok(Some(tidy))
}
