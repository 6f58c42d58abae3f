//! A misspelt filter would silently widen a list, so a query parameter that the document does not name is refused.

use std::{collections::HashMap, sync::Arc};

use axum::{
    extract::MatchedPath,
    http::{Method, request::Parts},
};
use domain::{Error, Result};
use serde_json::Value;

use super::document;

/// The names of each operation's query parameters, by method and path. It travels in the request's extensions.
#[derive(Clone)]
pub struct Parameters(Arc<HashMap<(String, String), Vec<String>>>);

impl Parameters {
    pub fn of(document: &Value) -> Self {
        let operations = document::operations(document).map(|(method, path, operation)| {
            let names = document::inputs(operation, "query").filter_map(|input| input["name"].as_str());
            ((method.to_uppercase(), path.to_owned()), names.map(str::to_owned).collect())
        });
        Self(Arc::new(operations.collect()))
    }

    pub fn check(request: &Parts) -> Result<()> {
        let (Some(query), Some(Self(all)), Some(path)) =
            (request.uri.query(), request.extensions.get(), request.extensions.get::<MatchedPath>())
        else {
            return Ok(());
        };
        let method = if request.method == Method::HEAD { &Method::GET } else { &request.method };
        let known = all.get(&(method.to_string(), path.as_str().to_owned())).map_or(&[][..], Vec::as_slice);
        let mut names = url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name);
        let Some(unknown) = names.find(|name| !known.iter().any(|known| known == name)) else { return Ok(()) };
        let unknown: String = unknown.chars().take(100).collect();
        let taken = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(Error::invalid(&unknown, format!("There is no query parameter `{unknown}`. This call takes {taken}.")))
    }
}
