//! Skills as files: in the Agent Skills format, or as documents that become one skill.

mod archive;
mod conversion;
mod export;
pub(crate) mod folders;
mod import;
mod paths;
mod plan;
mod read;
mod references;
mod skill_md;
mod upload;
pub mod uploads;

pub use archive::pack;
pub(crate) use export::all_files;
pub use export::{Download, export, export_all};
pub(crate) use import::CONVERSIONS_AT_ONCE;
pub use import::import;
pub use references::{reference_text, references};
pub use upload::{LARGEST_UPLOAD, Upload};
