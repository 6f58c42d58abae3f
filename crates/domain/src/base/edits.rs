//! Applies a patch field by field, and remembers for the audit what really changed.

use std::fmt::Display;

#[derive(Default)]
pub(crate) struct Edits(Vec<String>);

impl Edits {
    /// The audit names the field and not its value, which may be long or private.
    pub fn set<T: PartialEq>(&mut self, label: &str, field: &mut T, wanted: Option<T>) {
        if let Some(wanted) = wanted.filter(|wanted| wanted != field) {
            *field = wanted;
            self.note(label);
        }
    }

    /// The audit shows the value before and after.
    pub fn show<T: PartialEq + Display>(&mut self, label: &str, field: &mut T, wanted: Option<T>) {
        if let Some(wanted) = wanted {
            self.set(&format!("{label}: {field} → {wanted}"), field, Some(wanted));
        }
    }

    /// As [`Self::show`], for a value that may be absent.
    pub fn show_optional<T: PartialEq>(
        &mut self,
        label: &str,
        field: &mut Option<T>,
        wanted: Option<Option<T>>,
        written: impl Fn(&T) -> String,
    ) {
        if let Some(wanted) = wanted {
            let [before, after] = [&*field, &wanted].map(|value| value.as_ref().map_or("none".into(), &written));
            self.set(&format!("{label}: {before} → {after}"), field, Some(wanted));
        }
    }

    pub fn note(&mut self, edit: impl Into<String>) {
        self.0.push(edit.into());
    }

    /// None if nothing changed.
    pub fn detail(self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join("; "))
    }
}
