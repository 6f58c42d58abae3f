//! What a page function returns.

use axum::{body::Bytes, response::Response};
use futures::{Stream, StreamExt, stream::BoxStream};
use leptos::prelude::*;
use types::{
    Error, ErrorKind,
    cabinet::{EntryPage, PartnerPage},
};

use crate::{
    href::Href,
    ui::{Heading, Notice, Tone},
};

pub struct Screen {
    pub(crate) title: String,
    /// Puts it in the frame of the partner's page, beneath this item of the menu.
    pub(crate) partner_section: Option<PartnerPage>,
    /// Called later, because islands can be built only inside a rendering.
    pub(crate) view: Box<dyn FnOnce() -> AnyView + Send>,
}

impl Screen {
    pub(crate) fn new<V: IntoView + 'static>(
        title: impl Into<String>,
        view: impl FnOnce() -> V + Send + 'static,
    ) -> Self {
        Self { title: title.into(), partner_section: None, view: Box::new(|| view().into_any()) }
    }

    pub(crate) fn for_partner(self, section: PartnerPage) -> Self {
        Self { partner_section: Some(section), ..self }
    }

    pub fn error(error: Error) -> Self {
        Self::error_leading_to(EntryPage::Start.into(), error)
    }

    pub fn error_leading_to(start: Href, error: Error) -> Self {
        let (title, tone) = match error.kind {
            ErrorKind::NotFound => ("Not found", Tone::Plain),
            ErrorKind::Forbidden | ErrorKind::Unauthenticated => ("Not allowed", Tone::Warn),
            ErrorKind::Internal | ErrorKind::Unavailable | ErrorKind::Upstream => ("Something went wrong", Tone::Bad),
            _ => ("This page cannot be shown", Tone::Warn),
        };
        Self::new(title, move || {
            view! {
                <Heading title />
                <Notice tone>{error.message}" "<a href=start>"Go to the start"</a></Notice>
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
