//! Other people's agents, and the tabs of one.

pub mod card;
pub mod history;
pub(super) mod oauth;
pub mod search;
pub mod settings;
pub mod trial;
pub mod waiting;

use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    CounterpartyId, Result, TeamId,
    cabinet::TeamPage,
    directory::{Counterparty, CounterpartyDetail, NewCounterparty, Standing},
};

use self::oauth::{OAuthFields, TypedOAuth};
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let found = directory::list(&app, &member, &query.page()).await?;
    Ok(list_tab(team, "Counterparties", move || {
        let empty = view! {
            <Empty
                glyph=Glyph::Directory
                title="No counterparties yet"
                text="Add another A2A agent by the address of its card. You can then watch it for changes, try it, or \
                put it behind one of your doors."
            >
                <AddDialog button="Add a counterparty" />
            </Empty>
        };
        let columns = &["Counterparty", "Standing", "Card", "Skills", "Checked"];
        Listing { query: &query, of: "counterparties", columns, filters: vec![], empty: empty.into_any() }
            .show(found, |known| row(team, known))
    }))
}

fn list_tab(team: TeamId, name: &'static str, content: impl FnOnce() -> AnyView + Send + 'static) -> Screen {
    Screen::new("Directory", move || {
        let tabs = [("Counterparties", TeamPage::Directory), ("Search by intent", TeamPage::DirectorySearch)];
        view! {
            <Heading title="Directory" lead="Other people's agents, known by their cards.">
                <AddDialog button="New counterparty" />
            </Heading>
            {page_tabs(team, &tabs, name)}
            {content()}
        }
    })
}

fn row(team: TeamId, known: Counterparty) -> Row {
    let name = subject(known.name, Some(href(team, TeamPage::Counterparty(known.id))), known.origin);
    let signed = soft(if known.signed { "Signed" } else { "Unsigned" });
    Row::new(known.id, [name, standing(known.standing), signed, known.skill_count.into_any(), when(known.checked_at)])
}

fn standing(standing: Standing) -> AnyView {
    match standing {
        Standing::Trusted => badge(Tone::Good, "Trusted"),
        Standing::Pending => badge(Tone::Warn, "Awaits approval"),
        Standing::Blocked => badge(Tone::Bad, "Blocked"),
        Standing::Unavailable => badge(Tone::Plain, "Unavailable"),
    }
}

async fn read(request: &MemberRequest, id: CounterpartyId) -> Result<CounterpartyDetail> {
    directory::get(&request.app, &request.member, id).await
}

fn tab<V: IntoView + 'static>(
    team: TeamId,
    known: Counterparty,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    Screen::new(format!("{name} · {}", known.name), move || {
        let (id, back) = (known.id, ("Directory", href(team, TeamPage::Directory)));
        let tabs = [
            ("Card", TeamPage::Counterparty(id)),
            ("Try it", TeamPage::CounterpartyTrial(id)),
            ("History", TeamPage::CounterpartyHistory(id)),
            ("Settings", TeamPage::CounterpartySettings(id)),
        ];
        view! {
            <Heading title=known.name lead=known.origin back badge=standing(known.standing)>
                <Form action=CheckCounterparty::PATH submit="Check now" look=Look::Plain>
                    <Hidden name="id" value=id />
                </Form>
            </Heading>
            {page_tabs(team, &tabs, name)}
            {content()}
        }
    })
}

#[component]
fn AddDialog(button: &'static str) -> impl IntoView {
    view! {
        <FormDialog button title="New counterparty" action=AddCounterparty::PATH submit="Read its card">
            <Input
                label="Address"
                name="url"
                inputmode="url"
                placeholder="https://agents.example.com"
                hint="A card's link, or an origin that has a card. It is stored encrypted, and only its origin is \
                shown again."
            />
            <Input
                label="Key"
                name="key"
                kind="password"
                autocomplete="new-password"
                hint="Optional. Stored encrypted, and never shown again."
            />
            <OAuthFields />
            <EndpointField value="" />
            <KeySetField value="" />
            <OwnChoice checked=false />
        </FormDialog>
    }
}

#[component]
fn KeySetField(#[prop(into)] value: String) -> impl IntoView {
    view! {
        <Input
            label="Key set"
            name="jwks_url"
            value
            inputmode="url"
            hint="Optional. Where its signing keys are, if not on the card's own origin."
        />
    }
}

#[component]
pub(super) fn EndpointField(#[prop(into)] value: String) -> impl IntoView {
    view! {
        <Input
            label="Endpoint"
            name="endpoint"
            value
            inputmode="url"
            hint="Optional. Where to call, if the card names the wrong address."
        />
    }
}

#[component]
fn OwnChoice(checked: bool) -> impl IntoView {
    view! {
        <Choice
            label="Our team runs this agent"
            name="own"
            checked
            hint="A new major version then needs no approval. A new signing key or origin still does."
        />
    }
}

#[server(prefix = "", endpoint = "counterparties/add")]
async fn add_counterparty(
    url: String,
    key: Option<String>,
    #[server(default)] oauth: TypedOAuth,
    jwks_url: Option<String>,
    endpoint: Option<String>,
    own: Option<bool>,
) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let oauth = oauth.unless_unchanged(None);
    let added = directory::create(&app, &member, NewCounterparty { url, key, oauth, jwks_url, endpoint, own }).await?;
    Ok(PageUpdate::toast("Counterparty added").go_to(href(team, TeamPage::Counterparty(added.summary.id))))
}

#[server(prefix = "", endpoint = "counterparties/check")]
async fn check_counterparty(id: CounterpartyId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let failure = directory::check(&app, &member, id).await?.summary.check_error;
    Ok(PageUpdate::toast(if failure.is_some() { "The card could not be read" } else { "Card read again" }))
}
