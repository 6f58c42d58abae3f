//! Labelled controls, each with room for its error message.

use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;

/// Numbers the fields of one rendering, for their labels to point at.
#[derive(Default)]
pub struct FieldCount(AtomicU32);

/// `control` gets its own id and that of its description.
fn field(
    label: &'static str,
    name: &'static str,
    hint: String,
    control: impl FnOnce(String, String) -> AnyView,
) -> AnyView {
    let number = with_context(|count: &FieldCount| count.0.fetch_add(1, Ordering::Relaxed)).unwrap_or_default();
    let id = format!("field-{number}");
    let control = control(id.clone(), format!("{id}-error {id}-hint"));
    // An error names a nested field, such as `oauth[scope]`, by its last part.
    let last_name = name.strip_suffix(']').and_then(|name| name.rsplit('[').next()).filter(|last| !last.is_empty());
    view! {
        <div class="field" data-key=name data-field=last_name.unwrap_or(name)>
            <label for=id.clone()>{label}</label>
            {control}
            <p class="field-error" id=format!("{id}-error") role="alert" data-keep=""></p>
            {(!hint.is_empty())
                .then(|| {
                    view! {
                        <p class="hint" id=format!("{id}-hint")>
                            {hint}
                        </p>
                    }
                })}
        </div>
    }
    .into_any()
}

#[component]
pub fn Input(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(optional, into)] hint: String,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(default = "text")] kind: &'static str,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] inputmode: Option<&'static str>,
    #[prop(optional)] autofocus: bool,
    /// The id of a `<datalist>` to choose from.
    #[prop(optional)]
    list: Option<&'static str>,
) -> impl IntoView {
    field(label, name, hint, |id, description| {
        view! {
            <input
                class="control"
                id=id
                name=name
                type=kind
                value=value
                dir="auto"
                placeholder=placeholder
                autocomplete=autocomplete
                inputmode=inputmode
                list=list
                autofocus=autofocus
                aria-describedby=description
            />
        }
        .into_any()
    })
}

/// For any number of files, or for a folder with all that is in it.
#[component]
pub fn FileInput(
    label: &'static str,
    name: &'static str,
    /// The endings, with their dots and between commas.
    accept: &'static str,
    #[prop(optional, into)] hint: String,
    #[prop(optional)] folder: bool,
) -> impl IntoView {
    field(label, name, hint, |id, description| {
        view! { <input class="control" id=id name=name type="file" accept=accept multiple aria-describedby=description /> }
            .attr("webkitdirectory", folder)
            .into_any()
    })
}

#[component]
pub fn TextArea(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(optional, into)] hint: String,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(default = 3)] rows: u8,
    /// Sets Markdown in a fixed width.
    #[prop(optional)]
    source: bool,
    /// Enter sends the form, and Shift+Enter breaks the line.
    #[prop(optional)]
    sends: bool,
) -> impl IntoView {
    field(label, name, hint, |id, description| {
        view! {
            <textarea
                class=if source { "control source" } else { "control" }
                id=id
                name=name
                rows=rows
                dir="auto"
                placeholder=placeholder
                enterkeyhint=sends.then_some("send")
                autofocus=sends
                aria-describedby=description
                // A browser drops the first line break in a textarea, so an extra one is put first.
                inner_html=format!("\n{}", raw_text(&value))
            ></textarea>
        }
        .into_any()
    })
}

/// Leptos writes the children of `<textarea>` and `<title>` as they are, so their text is escaped here.
pub fn raw_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// Values with their labels.
pub type Options = Vec<(String, String)>;

pub fn options<V: ToString, L: ToString>(pairs: impl IntoIterator<Item = (V, L)>) -> Options {
    pairs.into_iter().map(|(value, label)| (value.to_string(), label.to_string())).collect()
}

pub(super) fn option_list(options: Options, chosen: &str) -> AnyView {
    let option = |(value, label): (String, String)| {
        let selected = value == chosen;
        view! {
            <option value=value selected=selected>
                {label}
            </option>
        }
    };
    options.into_iter().map(option).collect_view().into_any()
}

#[component]
pub fn Select(
    label: &'static str,
    name: &'static str,
    options: Options,
    #[prop(optional, into)] value: String,
    #[prop(optional, into)] hint: String,
) -> impl IntoView {
    field(label, name, hint, |id, description| {
        view! {
            <select class="control" id=id name=name aria-describedby=description>
                {option_list(options, &value)}
            </select>
        }
        .into_any()
    })
}

/// A checkbox or a radio button. An unticked one sends nothing.
#[component]
pub fn Choice(
    #[prop(into)] label: String,
    name: &'static str,
    #[prop(default = "true".into(), into)] value: String,
    #[prop(optional)] checked: bool,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(default = "checkbox")] kind: &'static str,
) -> impl IntoView {
    view! {
        <label class="choice" data-key=value.clone()>
            <input type=kind name=name value=value.clone() checked=checked />
            <span>
                <bdi>{label}</bdi>
                {hint.map(|hint| view! { <span class="hint">{hint}</span> })}
            </span>
        </label>
    }
}

/// Several choices under one label.
#[component]
pub fn Group(label: &'static str, name: &'static str, children: Children) -> impl IntoView {
    view! {
        <fieldset class="field" data-field=name>
            <legend>{label}</legend>
            {children()}
            <p class="field-error" role="alert" data-keep=""></p>
        </fieldset>
    }
}

#[component]
pub fn Hidden(name: &'static str, value: impl ToString) -> impl IntoView {
    view! { <input type="hidden" name=name value=value.to_string() /> }
}

/// The name under which one of an enum's values is sent.
pub fn wire_name(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(Into::into)).unwrap_or_default()
}

/// Options after a first one that sends nothing.
pub fn or_any<V: ToString, L: ToString>(first: &str, pairs: impl IntoIterator<Item = (V, L)>) -> Options {
    [options([("", first)]), options(pairs)].concat()
}
