//! Reading an agent's card, and deciding who may.

mod impact;
mod panel;
pub mod public;
mod read;

pub(crate) use impact::can_be_read;
pub use impact::impact;
pub use panel::panel;
pub(crate) use panel::preview as preview_of;
pub use read::{jwks, preview, read_by_link, read_by_partner, read_public};
