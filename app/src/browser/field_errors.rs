//! Puts an error message beside the field that it names.

use types::Error;
use web_sys::{Element, HtmlElement};

use super::{find, find_all};

/// None if the form shows no such field.
pub fn show(form: &Element, error: &Error) -> Option<()> {
    // A nested input, such as `engine.model`, has a field of its last name.
    let name = error.field.as_deref()?.rsplit('.').next()?;
    let field: HtmlElement = find(form, &format!("[data-field='{name}']"))?;
    field.offset_parent()?;
    find::<Element>(&field, ".field-error")?.set_text_content(Some(&error.message));
    if let Some(control) = find::<HtmlElement>(&field, "input, textarea, select") {
        drop(control.set_attribute("aria-invalid", "true"));
        drop(control.focus());
    }
    Some(())
}

pub fn clear(form: &Element) {
    find_all(form, ".field-error").iter().for_each(|message| message.set_text_content(None));
    find_all(form, "[aria-invalid]").iter().for_each(|control| drop(control.remove_attribute("aria-invalid")));
}
