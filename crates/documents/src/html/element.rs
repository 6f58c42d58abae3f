//! Whether an element hides its content, be it in a web page or within Markdown.

const STRUCK_ELEMENTS: [&str; 3] = ["del", "s", "strike"];
/// Parts of the classes of what can be opened.
const OPENING_WORDS: [&str; 4] = ["answer", "accordion", "collapse", "panel"];
const DISPLAYS: [&str; 8] = ["block", "contents", "inline", "flex", "grid", "table", "table-cell", "table-row"];

pub struct Element<'a> {
    name: &'a str,
    classes: &'a str,
    /// In lower case and without white space.
    style: String,
    has_hidden_attribute: bool,
    is_panel: bool,
}

impl<'a> Element<'a> {
    pub fn new(name: &'a str, attribute: impl Fn(&str) -> Option<&'a str>) -> Self {
        Self {
            name,
            classes: attribute("class").unwrap_or_default(),
            style: attribute("style").unwrap_or_default().replace(char::is_whitespace, "").to_ascii_lowercase(),
            has_hidden_attribute: attribute("hidden").is_some_and(|value| value != "until-found"),
            is_panel: matches!(attribute("role"), Some("tabpanel" | "region"))
                || attribute("aria-labelledby").is_some(),
        }
    }

    /// Struck out, or closed for good. `page_opens_it` says whether something around it lets a reader open it.
    pub fn is_hidden(&self, page_opens_it: impl FnOnce() -> bool) -> bool {
        self.is_struck() || (self.is_closed() && !self.can_open() && !page_opens_it())
    }

    fn is_struck(&self) -> bool {
        STRUCK_ELEMENTS.contains(&self.name) || self.style.contains("line-through")
    }

    fn is_closed(&self) -> bool {
        // Such as `md:block` or `d-md-block`.
        let shows_on_wide_screens = |class: &str| {
            let display = class.split_once(':').or_else(|| class.strip_prefix("d-")?.split_once('-'));
            display.is_some_and(|(width, display)| {
                ["sm", "md", "lg", "xl", "2xl"].contains(&width)
                    && DISPLAYS.contains(&display.trim_start_matches("inline-"))
            })
        };
        let has_class = self.classes.split_whitespace().any(|class| ["hidden", "d-none"].contains(&class));
        let hides = |rule: &str| rule.starts_with("display:none") || rule.starts_with("visibility:hidden");
        // Some pages hide themselves until their scripts have run.
        !["html", "body"].contains(&self.name)
            && (self.has_hidden_attribute
                || self.style.split(';').any(hides)
                || (has_class && !self.classes.split_whitespace().any(shows_on_wide_screens)))
    }

    fn can_open(&self) -> bool {
        self.is_panel || OPENING_WORDS.iter().any(|word| self.classes.contains(word))
    }
}
