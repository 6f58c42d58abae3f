//! What a page function returns.

use axum::{body::Bytes, response::Response};
use futures::{Stream, StreamExt, stream::BoxStream};
use leptos::prelude::*;
use types::{Error, ErrorKind, cabinet::EntryPage};

use crate::{
    href::Href,
    ui::{Heading, Notice, Tone},
};

pub struct Screen {
    pub(crate) title: String,
    /// Called later, because islands can be built only inside a rendering.
    pub(crate) view: Box<dyn FnOnce() -> AnyView + Send>,
}

impl Screen {
    pub(crate) fn new<V: IntoView + 'static>(
        title: impl Into<String>,
        view: impl FnOnce() -> V + Send + 'static,
    ) -> Self {
        Self { title: title.into(), view: Box::new(|| view().into_any()) }
    }

    pub fn error(error: Error) -> Self {
        let (title, tone) = match error.kind {
            ErrorKind::NotFound => ("Not found", Tone::Plain),
            ErrorKind::Forbidden | ErrorKind::Unauthenticated => ("Not allowed", Tone::Warn),
            ErrorKind::Internal | ErrorKind::Unavailable | ErrorKind::Upstream => ("Something went wrong", Tone::Bad),
            _ => ("This page cannot be shown", Tone::Warn),
        };
        Self::new(title, move || {
            view! {
                <Heading title />
                <Notice tone>{error.message}" "<a href=Href::from(EntryPage::Start)>"Go to the start"</a></Notice>
            }
        })
    }
}

pub enum PageResponse {
    Screen(Screen),
    File { name: String, media_type: &'static str, pieces: BoxStream<'static, types::Result<Bytes>> },
    Redirect(Href),
    EventStream(Response),
}

impl PageResponse {
    pub(crate) fn file(
        name: String,
        media_type: &'static str,
        pieces: impl Stream<Item = types::Result<Bytes>> + Send + 'static,
    ) -> Self {
        Self::File { name, media_type, pieces: pieces.boxed() }
    }
}

impl From<Screen> for PageResponse {
    fn from(screen: Screen) -> Self {
        Self::Screen(screen)
    }
}
