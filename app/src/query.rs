//! The query of a page's address: its search, filters and place in a list.

use std::fmt;

use serde::de::DeserializeOwned;
use types::{Error, PageQuery, Result};
use url::form_urlencoded;

#[derive(Clone, Default)]
pub struct Query(Vec<(String, String)>);

impl Query {
    /// An empty value counts as left out, as a form sends it.
    pub fn parse(text: &str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As it is written after the `?`.
    pub fn encoded(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// An id, a time or one of an enum's names.
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let read = |text: &str| {
            serde_json::from_value(text.into())
                .map_err(|_| Error::invalid(name, format!("The address has no valid `{name}`.")))
        };
        self.get(name).map(read).transpose()
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        crate::typed::optional_number(name, self.get(name).unwrap_or_default())
    }

    pub fn page(&self) -> PageQuery {
        PageQuery {
            cursor: self.get("cursor").map(Into::into),
            limit: None,
            search: self.get("search").map(Into::into),
        }
    }

    /// This query with one value replaced or removed.
    pub fn with(&self, name: &str, value: Option<&str>) -> Self {
        let others = self.0.iter().filter(|(key, _)| key != name).map(|(key, value)| (key.as_str(), value.as_str()));
        let pairs = others.chain(value.map(|value| (name, value)));
        Self(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }
}

/// Begins with `?`, so alone it is a link to the same page.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "?{}", self.encoded())
    }
}

/// As much of a list as the domain hands out at once, for a picker.
pub fn longest_page() -> PageQuery {
    PageQuery { limit: Some(200), ..PageQuery::default() }
}
