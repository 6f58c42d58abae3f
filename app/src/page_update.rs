use serde::{Deserialize, Serialize};

/// With a form, the generation of the settings that its page shows.
pub const GENERATION_HEADER: &str = "doorplate-generation";

/// What the browser does after a server function succeeded. It always brings the page up to date.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PageUpdate {
    pub toast: Option<String>,
    /// The address of another page to move to: a path here, or an absolute address elsewhere.
    pub destination: Option<String>,
    pub insert: Option<Insert>,
}

/// HTML that no later rendering of the page can hold, such as a secret that is shown once.
#[derive(Clone, Serialize, Deserialize)]
pub struct Insert {
    /// The name of the `Slot` that it goes into.
    pub slot: String,
    pub html: String,
}

impl PageUpdate {
    pub fn toast(text: impl Into<String>) -> Self {
        Self { toast: Some(text.into()), ..Self::default() }
    }
}
