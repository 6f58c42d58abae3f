//! Turns a screen into a whole HTML document.

use std::sync::Arc;

use hydration_context::SsrSharedContext;
use leptos::{nonce::Nonce, prelude::*};
use types::{TeamId, team::Role};

use crate::{
    frame::{Frame, PartnerFrame, Sidebar, Standalone},
    islands::Toasts,
    request::RequestContext,
    screen::Screen,
    ui::{FieldCount, TeamOnScreen, ViewerOnScreen, raw_text},
};

/// The addresses of the files that a page needs.
#[derive(Clone)]
pub struct Assets {
    pub style: String,
    pub icon: String,
    pub script: String,
    pub wasm: String,
    /// Under `cargo leptos watch`.
    pub reload: Option<LeptosOptions>,
}

/// Only a page of a team has a sidebar.
pub fn html(
    screen: Screen,
    context: &RequestContext,
    sidebar: Option<Sidebar>,
    assets: &Assets,
    nonce: Nonce,
) -> String {
    let Assets { style, icon, script, wasm, reload } = assets.clone();
    let title = raw_text(&format!("{} · Doorplate", screen.title));
    let start = format!(
        "import init, * as cabinet from {script:?}; await init({{ module_or_path: {wasm:?} }}); \
         cabinet.hydrate(cabinet);"
    );
    let (context, generation) = (context.clone(), sidebar.as_ref().map(|sidebar| sidebar.generation));
    render(sidebar.as_ref().map(|sidebar| sidebar.me.team.id), move || {
        provide_context(nonce.clone());
        provide_context(ViewerOnScreen(sidebar.as_ref().is_some_and(|sidebar| sidebar.me.role == Role::Viewer)));
        let (content, logo) = ((screen.view)(), icon.clone());
        let page = match (sidebar, screen.partner_section) {
            (Some(sidebar), _) => view! { <Frame context sidebar logo content /> }.into_any(),
            (None, Some(section)) => view! { <PartnerFrame section logo content /> }.into_any(),
            (None, None) => view! { <Standalone context logo content /> }.into_any(),
        };
        view! {
            <!DOCTYPE html>
            <html lang="en">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title inner_html=title></title>
                    <link rel="icon" href=icon />
                    <link rel="stylesheet" href=style />
                    <script type="module" nonce=nonce inner_html=start></script>
                    {reload.map(|options| view! { <AutoReload options /> })}
                </head>
                <body>
                    <noscript>
                        <p class="notice warn">"The buttons here need JavaScript."</p>
                    </noscript>
                    <div id="page" data-generation=generation>
                        {page}
                    </div>
                    <Toasts />
                </body>
            </html>
        }
        .into_any()
    })
}

/// Every form in the view posts to `team`.
pub(crate) fn render(team: Option<TeamId>, view: impl FnOnce() -> AnyView) -> String {
    let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
    let html = owner.with(|| {
        provide_context(FieldCount::default());
        provide_context(TeamOnScreen(team));
        view().to_html()
    });
    owner.unset_with_forced_cleanup();
    html
}
