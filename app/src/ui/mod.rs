//! The components that pages are made of. They are rendered on the server alone.

mod actions;
mod chart;
mod code;
mod fields;
mod icon;
mod list;
mod markdown;
mod offered;
mod surfaces;
mod time;
pub mod words;

pub use actions::*;
pub use chart::*;
pub use code::*;
pub use fields::*;
pub use icon::*;
pub use list::*;
pub use markdown::*;
pub use offered::*;
pub use surfaces::*;
pub use time::*;
