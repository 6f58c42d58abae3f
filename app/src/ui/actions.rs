//! Forms: plain, in a dialog, as a confirmation and as a switch.

use leptos::prelude::*;
use types::{TeamId, cabinet::Address};

use super::{Hidden, Setting, Tone, badge, may_call};
pub use crate::islands::Look;
use crate::islands::{Dialog, ServerForm};

/// The team whose page is being rendered, if it is a team's.
#[derive(Clone, Copy)]
pub struct TeamOnScreen(pub Option<TeamId>);

/// Every form is built on this one, which puts the team on screen into the address that it posts to. Whoever may
/// not send it sees its fields, disabled.
#[component]
pub fn Form(
    /// The `PATH` of a server function, whose arguments the fields inside are named after.
    action: &'static str,
    #[prop(into)] submit: String,
    #[prop(default = Look::Primary)] look: Look,
    #[prop(optional)] cancel: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    if !may_call(action) {
        return view! { <fieldset class="form" disabled>{children.map(|children| children())}</fieldset> }.into_any();
    }
    let TeamOnScreen(team) = expect_context();
    let action = Address::action(team, action).expect("a team's form is on one of its pages").to_string();
    view! {
        <ServerForm action submit look cancel>
            {children.map(|children| children())}
        </ServerForm>
    }
    .into_any()
}

/// A button that opens a form.
#[component]
pub fn FormDialog(
    #[prop(into)] button: String,
    #[prop(default = Look::Primary)] look: Look,
    #[prop(into)] title: String,
    action: &'static str,
    #[prop(into)] submit: String,
    children: Children,
) -> impl IntoView {
    may_call(action).then(|| {
        view! {
            <Dialog button look title>
                <Form action submit cancel=true>
                    {children()}
                </Form>
            </Dialog>
        }
    })
}

/// A destructive button. Its children name the consequence.
#[component]
pub fn Confirm(
    #[prop(into)] button: String,
    #[prop(into)] title: String,
    action: &'static str,
    #[prop(into)] submit: String,
    children: Children,
) -> impl IntoView {
    may_call(action).then(|| {
        view! {
            <Dialog button look=Look::Wary title>
                <Form action submit look=Look::Danger cancel=true>
                    {children()}
                </Form>
            </Dialog>
        }
    })
}

/// A setting that is saved as it is flipped. The server function gets the new position as `on`.
#[component]
pub fn Switch(
    title: &'static str,
    #[prop(into)] text: String,
    action: &'static str,
    on: bool,
    /// What else turning it off would do. The user is then asked first.
    #[prop(optional_no_strip)]
    loss: Option<String>,
    children: Children,
) -> impl IntoView {
    let look = if on { Look::SwitchOn } else { Look::SwitchOff };
    let fields = move || view! { <Hidden name="on" value=!on />{children()} };
    let control = move || match loss.filter(|_| on) {
        _ if !may_call(action) => badge(Tone::Plain, if on { "On" } else { "Off" }),
        None => view! { <Form action submit=title look>{fields()}</Form> }.into_any(),
        Some(loss) => view! {
            <Dialog button=title look title="Turn this off?">
                <Form action submit="Turn off" look=Look::Danger cancel=true>
                    {fields()}
                    <p>{loss}</p>
                </Form>
            </Dialog>
        }
        .into_any(),
    };
    view! { <Setting title text>{control()}</Setting> }
}
