//! A stranger's JSON, kept as text.
//!
//! As a tree, `[[0],[0],…]` takes seventy times its size. As text it takes its size, its numbers keep every digit, and a
//! copy is free. A [`View`] reads inside it.

mod tokens;
mod view;

use std::{collections::HashMap, fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, value::RawValue};
pub use tokens::string_length;
pub use view::View;

/// Up to this size a tree costs little.
const SMALL_BYTES: usize = 64 << 10;

/// One value, on one line, with only the escapes that JSON requires.
#[derive(Clone)]
pub struct Json(Arc<RawValue>);

impl Json {
    /// # Panics
    /// If `value` has a map whose keys are not text.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self(serde_json::value::to_raw_value(value).expect("a value whose keys are text").into())
    }

    pub fn object<'a>(members: impl IntoIterator<Item = (impl AsRef<str>, View<'a>)>) -> Self {
        let mut text = Vec::from(*b"{");
        for (name, value) in members {
            text.extend((text.len() > 1).then_some(b','));
            serde_json::to_writer(&mut text, name.as_ref()).expect("a Vec takes any write");
            text.push(b':');
            text.extend_from_slice(value.as_str().as_bytes());
        }
        text.push(b'}');
        serde_json::from_slice(&text).expect("an object of valid members")
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn view(&self) -> View<'_> {
        View::of(&self.0)
    }

    /// None for a large value, and for one with a number that no float can hold.
    pub fn small_tree(&self) -> Option<Value> {
        (self.as_str().len() <= SMALL_BYTES).then(|| serde_json::from_str(self.as_str()).ok()).flatten()
    }

    /// This object with the members of `more`, each in the place of one with its name or else at the end.
    pub fn merged(&self, more: &Self) -> Self {
        let mut new: HashMap<_, _> = more.view().members().map(|(name, value)| (name, Some(value))).collect();
        let all = self.view().members().chain(more.view().members());
        Self::object(all.filter_map(|(name, held)| {
            let value = new.get_mut(&name).map_or(Some(held), Option::take)?;
            Some((name, value))
        }))
    }

    /// This object with only the members that `keeps`. None if that leaves none.
    pub fn filtered(&self, keeps: impl Fn(&str, View) -> bool) -> Option<Self> {
        let kept = || self.view().members().filter(|(name, value)| keeps(name, *value));
        match kept().count() {
            0 => None,
            count if count == self.view().members().count() => Some(self.clone()),
            _ => Some(Self::object(kept())),
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self::of(&value)
    }
}

impl From<View<'_>> for Json {
    /// # Panics
    /// If it has an escape that stands for half a character, which no view of a [`Json`] has.
    fn from(view: View) -> Self {
        serde_json::from_str(view.as_str()).expect("a part of valid JSON")
    }
}

/// Servers on protobuf write an object's members in another order each time.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        let (this, that) = (self.as_str(), other.as_str());
        this == that
            || (this.len() == that.len() && self.small_tree().is_some_and(|tree| Some(tree) == other.small_tree()))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(to)
    }
}

/// Only `serde_json` can give the text, and not through `flatten` or a tagged enum.
impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut raw = Box::<RawValue>::deserialize(from)?;
        let half = |_| de::Error::custom("a \\u escape stands for half of a character");
        if let Some(tidy) = tokens::tidied(raw.get()).map_err(half)? {
            raw = RawValue::from_string(tidy).map_err(de::Error::custom)?;
        }
        Ok(Self(raw.into()))
    }
}
