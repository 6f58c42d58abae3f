//! Other people's agents, and the tabs of one.

pub mod card;
pub mod history;
pub mod search;
pub mod settings;
pub mod trial;

use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    CounterpartyId, Result,
    directory::{Counterparty, CounterpartyDetail, NewCounterparty, Standing},
};

use crate::{action::*, outcome::Outcome, screen::Screen, ui::*, visit::Visit};

const LIST: &str = "/cabinet/directory";
const LIST_TABS: [(&str, &str); 2] = [("Counterparties", ""), ("Search by intent", "/search")];
const TABS: [(&str, &str); 4] = [("Card", ""), ("Try it", "/try"), ("History", "/history"), ("Settings", "/settings")];

fn address(counterparty: CounterpartyId) -> String {
    format!("{LIST}/{counterparty}")
}

pub async fn page(Visit { app, member, query, .. }: Visit) -> Result<Screen> {
    let found = directory::list(&app, &member, &query.page()).await?;
    Ok(list_tab("Counterparties", move || {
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
            .show(found, row)
    }))
}

fn list_tab(name: &'static str, content: impl FnOnce() -> AnyView + Send + 'static) -> Screen {
    Screen::new("Directory", move || {
        view! {
            <Heading title="Directory" lead="Other people's agents, known by their cards.">
                <AddDialog button="New counterparty" />
            </Heading>
            {page_tabs(LIST, &LIST_TABS, name)}
            {content()}
        }
    })
}

fn row(known: Counterparty) -> Row {
    let name = subject(known.name, Some(address(known.id)), known.origin);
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

async fn addressed(visit: &Visit) -> Result<CounterpartyDetail> {
    directory::get(&visit.app, &visit.member, visit.id("counterparty")?).await
}

fn tab<V: IntoView + 'static>(
    known: Counterparty,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    Screen::new(format!("{name} · {}", known.name), move || {
        let id = known.id;
        view! {
            <Heading title=known.name lead=known.origin back=("Directory", LIST.into()) badge=standing(known.standing)>
                <Form action=CheckCounterparty::PATH submit="Check now" look=Look::Plain>
                    <Hidden name="id" value=id />
                </Form>
            </Heading>
            {page_tabs(&address(id), &TABS, name)}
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
            <KeySetField value="" />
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

#[server(prefix = "/cabinet/do", endpoint = "counterparties/add")]
async fn add_counterparty(url: String, key: Option<String>, jwks_url: Option<String>) -> Reply {
    let Visit { app, member, .. } = visit()?;
    let added = directory::create(&app, &member, NewCounterparty { url, key, jwks_url }).await?;
    Ok(Outcome::toast("Counterparty added").go_to(address(added.summary.id)))
}

#[server(prefix = "/cabinet/do", endpoint = "counterparties/check")]
async fn check_counterparty(id: CounterpartyId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    let failure = directory::check(&app, &member, id).await?.summary.check_error;
    Ok(Outcome::toast(if failure.is_some() { "The card could not be read" } else { "Card read again" }))
}
