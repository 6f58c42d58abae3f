use serde::{Deserialize, Deserializer};

/// For a patch's `Option<Option<T>>` with `#[serde(default)]`: absent keeps the value, and null clears it.
pub fn clearable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(json: D) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(json).map(Some)
}

/// For a patch's `Option<String>` with `#[serde(default)]`, where empty text clears the value: so does null.
pub fn emptiable<'de, D: Deserializer<'de>>(json: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(json)?.unwrap_or_default()))
}
