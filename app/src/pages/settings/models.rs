//! The team's connections to model providers.

use domain::catalog::connections;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    ConnectionId, Result,
    cabinet::TeamPage,
    connections::{Connection, ConnectionKind, ConnectionPatch, NewConnection},
    team::Role,
};

use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, typed, ui::*};

const FOUND_SLOT: &str = "found-models";

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let found = connections::list(&app, &member, &query.page()).await?;
    let is_admin = member.role() == Role::Admin;
    let lead = match is_admin {
        true => "The providers that your agents can think with.",
        false => "The providers that your agents can think with. Only an admin can add or change one.",
    };
    Ok(Screen::new("Models", move || {
        let empty = view! {
            <Empty
                glyph=Glyph::Model
                title="No connections yet"
                text="Connect OpenAI, Anthropic, Gemini, Ollama or any OpenAI-compatible address. Until then, agents \
                answer by lookup."
            >
                {is_admin.then(|| view! { <NewConnectionDialog button="Add a connection" /> })}
            </Empty>
        };
        let columns = &["Connection", "Provider", "Agents", "Changed"];
        let list = Listing { query: &query, of: "connections", columns, filters: vec![], empty: empty.into_any() }
            .show(found, |row| {
                let name = subject(row.name, Some(href(team, TeamPage::Connection(row.id))), row.base_url);
                Row::new(row.id, [name, named(row.kind.label()), row.used_by.len().into_any(), when(row.updated_at)])
            });
        view! {
            <Heading title="Models" lead>
                {is_admin.then(|| view! { <NewConnectionDialog button="New connection" /> })}
            </Heading>
            {list}
        }
    }))
}

#[component]
fn NewConnectionDialog(button: &'static str) -> impl IntoView {
    let kinds = options(ConnectionKind::ALL.map(|kind| (wire_name(kind), kind.label())));
    view! {
        <FormDialog button title="New connection" action=CreateConnection::PATH submit="Add connection">
            <Input label="Name" name="name" placeholder="Production" />
            <Select label="Provider" name="kind" options=kinds />
            <Input label="Address" name="base_url" inputmode="url" hint="Leave it empty for the provider's own." />
            <Input
                label="API key"
                name="api_key"
                kind="password"
                autocomplete="new-password"
                hint="Stored encrypted, and never shown again."
            />
            <PriceFields input=None output=None />
        </FormDialog>
    }
}

#[component]
fn PriceFields(input: Option<f64>, output: Option<f64>) -> impl IntoView {
    let [input, output] = [input, output].map(|price| price.map(|price| price.to_string()).unwrap_or_default());
    let hint = "Optional. US dollars per million tokens.";
    view! {
        <div class="columns narrow">
            <Input label="Input price" name="input_price" value=input inputmode="decimal" hint />
            <Input label="Output price" name="output_price" value=output inputmode="decimal" hint />
        </div>
    }
}

pub async fn connection_page(
    MemberRequest { app, member, team, .. }: MemberRequest,
    id: ConnectionId,
) -> Result<Screen> {
    let connection = connections::get(&app, &member, id).await?;
    let is_admin = member.role() == Role::Admin;
    Ok(Screen::new(connection.name.clone(), move || {
        let (title, lead) = (connection.name.clone(), connection.base_url.clone());
        let badge = badge(Tone::Plain, connection.kind.label());
        let settings = if is_admin { settings(connection) } else { soft("Only an admin can change this connection.") };
        view! {
            <Heading title lead back=("Models", href(team, TeamPage::Models)) badge />
            <Panel title="Test" lead="Makes a real call with the saved settings, and lists the models on offer.">
                <Form action=TestConnection::PATH submit="Test connection" look=Look::Plain>
                    <Hidden name="id" value=id />
                </Form>
                <Slot name=FOUND_SLOT />
            </Panel>
            {settings}
        }
    }))
}

fn settings(Connection { id, name, base_url, has_key, input_price, output_price, used_by, .. }: Connection) -> AnyView {
    let key_hint = match has_key {
        true => "A key is stored. Leave this empty to keep it; a new address needs the key again.",
        false => "No key is stored.",
    };
    let users = match used_by.is_empty() {
        true => "No agent answers through this connection.".into(),
        false => format!("Give these agents another engine first: {}.", used_by.join(", ")),
    };
    view! {
        <Panel title="Settings">
            <Form action=UpdateConnection::PATH submit="Save changes">
                <Hidden name="id" value=id />
                <Input label="Name" name="name" value=name />
                <Input label="Address" name="base_url" value=base_url inputmode="url" />
                <Input label="API key" name="api_key" kind="password" autocomplete="new-password" hint=key_hint />
                {has_key.then(|| view! { <Choice label="Remove the stored key" name="remove_key" /> })}
                <PriceFields input=input_price output=output_price />
            </Form>
            <Setting title="Delete" text=users>
                <Confirm
                    button="Delete"
                    title="Delete this connection?"
                    action=DeleteConnection::PATH
                    submit="Delete connection"
                >
                    <Hidden name="id" value=id />
                    <p>"Its stored key is erased. This cannot be undone."</p>
                </Confirm>
            </Setting>
        </Panel>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "connections/create")]
async fn create_connection(
    name: String,
    kind: ConnectionKind,
    base_url: Option<String>,
    api_key: Option<String>,
    input_price: String,
    output_price: String,
) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let (input_price, output_price) =
        (typed::price("input_price", &input_price)?, typed::price("output_price", &output_price)?);
    let new = NewConnection { name, kind, base_url, api_key, input_price, output_price };
    let id = connections::create(&app, &member, new).await?.id;
    Ok(PageUpdate::toast("Connection added").go_to(href(team, TeamPage::Connection(id))))
}

#[server(prefix = "", endpoint = "connections/update")]
async fn update_connection(
    id: ConnectionId,
    name: String,
    base_url: String,
    api_key: Option<String>,
    #[server(default)] remove_key: bool,
    input_price: String,
    output_price: String,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let patch = ConnectionPatch {
        name: Some(name),
        base_url: Some(base_url),
        api_key: api_key.or(remove_key.then(String::new)),
        input_price: Some(typed::price("input_price", &input_price)?),
        output_price: Some(typed::price("output_price", &output_price)?),
    };
    connections::update(&app, &member, id, patch).await?;
    Ok(PageUpdate::toast("Connection saved").inserting(FOUND_SLOT, || ()))
}

#[server(prefix = "", endpoint = "connections/test")]
async fn test_connection(id: ConnectionId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let models = connections::test(&app, &member, id).await?.models;
    Ok(PageUpdate::default().inserting(FOUND_SLOT, || {
        let headline = format!("The provider answered, and offers {}.", words::count(models.len() as i64, "model"));
        let models = models
            .into_iter()
            .map(|model| {
                view! {
                    <li>
                        <code>{model}</code>
                    </li>
                }
            })
            .collect_view();
        view! {
            <Notice tone=Tone::Good>
                <strong>{headline}</strong>
                " Choose one on an agent's Engine tab."
                <ul class="chips">{models}</ul>
            </Notice>
        }
    }))
}

#[server(prefix = "", endpoint = "connections/delete")]
async fn delete_connection(id: ConnectionId) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    connections::delete(&app, &member, id).await?;
    Ok(PageUpdate::toast("Connection deleted").go_to(href(team, TeamPage::Models)))
}
