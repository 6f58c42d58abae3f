//! The cabinet, built as Leptos islands.
//!
//! A page is rendered on the server alone, straight from `domain`. Only the few components in [`islands`] reach the
//! browser. The chief one is a form that calls a server function and then merges the page, rendered afresh, into the
//! one on screen. So a new page adds nothing to the wasm, and no screen keeps a copy of the server's state.

// Without `--cfg erase_components`, as under `cargo install`, a view's type is as deep as its markup.
#![recursion_limit = "256"]

pub mod browser;
pub mod islands;
pub mod page_update;

#[cfg(feature = "ssr")]
pub mod action;
#[cfg(feature = "ssr")]
pub mod document;
#[cfg(feature = "ssr")]
pub mod frame;
#[cfg(feature = "ssr")]
pub mod href;
#[cfg(feature = "ssr")]
pub mod pages;
#[cfg(feature = "ssr")]
pub mod query;
#[cfg(feature = "ssr")]
pub mod request;
#[cfg(feature = "ssr")]
pub mod screen;
#[cfg(feature = "ssr")]
mod typed;
#[cfg(feature = "ssr")]
mod ui;
