use std::{borrow::Cow, iter};

use serde_json::value::RawValue;

use crate::tokens::Tokens;

/// A value within JSON text. Looking into it reads the text, and builds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View<'a>(&'a str);

impl<'a> View<'a> {
    pub const TRUE: Self = Self("true");
    pub const FALSE: Self = Self("false");
    pub const NULL: Self = Self("null");

    pub fn of(raw: &'a RawValue) -> Self {
        Self(raw.get())
    }

    /// As JSON.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    /// What it says, if it is a string.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') { serde_json::from_str(self.0).ok().map(Cow::Owned) } else { Some(inner.into()) }
    }

    /// Of several members with one name the last counts, as in most parsers.
    pub fn get(self, wanted: &str) -> Option<Self> {
        self.members().filter(|(name, _)| name == wanted).last().map(|(_, value)| value)
    }

    /// None unless it is an object.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut values = self.inside('{');
        iter::from_fn(move || Some((values.next()?.text().unwrap_or_default(), values.next()?)))
    }

    /// None unless it is an array.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.inside('[')
    }

    /// The names, strings and numbers at every depth, without punctuation and escapes.
    pub fn words(self) -> impl Iterator<Item = Cow<'a, str>> {
        let is_number = |token: &str| matches!(token.as_bytes()[0], b'-' | b'0'..=b'9');
        Tokens(self.0).filter_map(move |token| if is_number(token) { Some(token.into()) } else { Self(token).text() })
    }

    /// The strings at every depth that are not names.
    pub fn strings(self) -> impl Iterator<Item = Cow<'a, str>> {
        let mut tokens = Tokens(self.0).peekable();
        let values = iter::from_fn(move || tokens.next().map(|token| (token, tokens.peek() != Some(&":"))));
        values.filter(|(_, is_value)| *is_value).filter_map(|(token, _)| Self(token).text())
    }

    /// How many names and values it holds at every depth, with itself.
    pub fn count(self) -> usize {
        Tokens(self.0).filter(|token| !matches!(token.as_bytes()[0], b'}' | b']' | b',' | b':')).count()
    }

    /// Each name and value that stands directly behind `opening`.
    fn inside(self, opening: char) -> impl Iterator<Item = Self> {
        let mut tokens = Tokens(self.0.strip_prefix(opening).unwrap_or_default());
        iter::from_fn(move || {
            let value = tokens.value()?;
            tokens.next();
            Some(Self(value))
        })
    }
}
