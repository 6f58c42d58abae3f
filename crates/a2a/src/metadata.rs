//! Editing metadata, which is an object or nothing.

use raw_json::{Json, View};

/// Adds the members of `more` to `metadata`, and says whether that changed it.
pub fn merge_metadata(metadata: &mut Option<Json>, more: Option<Json>) -> bool {
    let Some(more) = more.filter(|more| more.view().members().next().is_some()) else { return false };
    let merged = metadata.as_ref().map(|held| held.merged(&more)).unwrap_or(more);
    let has_changed = metadata.as_ref() != Some(&merged);
    *metadata = Some(merged);
    has_changed
}

/// Metadata that is left empty becomes none.
pub fn retain_metadata(metadata: &mut Option<Json>, keeps: impl Fn(&str, View) -> bool) {
    *metadata = metadata.as_ref().and_then(|members| members.filtered(keeps));
}
