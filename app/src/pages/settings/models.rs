//! The team's connections to model providers.

#![expect(clippy::too_many_arguments, reason = "a server function takes one for each field of its form")]

use domain::catalog::connections;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    ConnectionId, Result,
    cabinet::TeamPage,
    connections::{Adaptation, Connection, ConnectionKind, ConnectionPatch, ConnectionTest, NewConnection, TestResult},
    team::Role,
};

use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, typed, ui::*};

const FOUND_SLOT: &str = "test-result";
const MODEL_LIST: &str = "listed-models";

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
                let adapted = (!row.adaptations.is_empty()).then(|| badge(Tone::Warn, "Adapted"));
                let provider = view! { <div class="row">{named(row.kind.label())}{adapted}</div> }.into_any();
                Row::new(row.id, [name, provider, row.used_by.len().into_any(), when(row.updated_at)])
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
            {price_and_window_fields([None; 3], None)}
        </FormDialog>
    }
}

/// The prices are those of input, cached input and output.
fn price_and_window_fields(prices: [Option<f64>; 3], window: Option<u32>) -> AnyView {
    let [input, cached, output] = prices.map(|price| price.map(|price| price.to_string()).unwrap_or_default());
    let window = window.map(|tokens| words::number(tokens.into())).unwrap_or_default();
    let hint = "Optional. US dollars per million tokens.";
    view! {
        <div class="columns narrow">
            <Input label="Input price" name="input_price" value=input inputmode="decimal" hint />
            <Input label="Output price" name="output_price" value=output inputmode="decimal" hint />
            <Input
                label="Cached price"
                name="cached_input_price"
                value=cached
                inputmode="decimal"
                hint="Optional. For input that the provider has cached."
            />
            <Input
                label="Context window"
                name="context_window"
                value=window
                inputmode="numeric"
                hint="Optional. In tokens; it sizes a thread's history."
            />
        </div>
    }
    .into_any()
}

/// A model's name, typed or chosen from `listed`, whose labels say where each is on offer.
pub fn model_field(value: String, hint: &'static str, listed: Options) -> AnyView {
    let listed = listed.into_iter().map(|(model, label)| view! { <option value=model>{label}</option> }).collect_view();
    view! {
        <Input label="Model name" name="model" value hint list=MODEL_LIST />
        <datalist id=MODEL_LIST>{listed}</datalist>
    }
    .into_any()
}

pub async fn connection_page(
    MemberRequest { app, member, team, .. }: MemberRequest,
    id: ConnectionId,
) -> Result<Screen> {
    let mut connection = connections::get(&app, &member, id).await?;
    let listed = options(connections::listed(&app, &member, id).await?.models.into_iter().map(|model| (model, "")));
    let is_admin = member.role() == Role::Admin;
    Ok(Screen::new(connection.name.clone(), move || {
        let (title, lead) = (connection.name.clone(), connection.base_url.clone());
        let badge = badge(Tone::Plain, connection.kind.label());
        let adaptations = adaptations(std::mem::take(&mut connection.adaptations));
        let model = model_field(String::new(), "Optional. Otherwise one that an agent uses, or a small one.", listed);
        let settings = if is_admin { settings(connection) } else { soft("Only an admin can change this connection.") };
        let test = may_call(TestConnection::PATH).then(|| {
            view! {
                <Panel title="Test" lead="Lists the models on offer, and has one answer a small question with a tool.">
                    <Form action=TestConnection::PATH submit="Test connection" look=Look::Plain>
                        <Hidden name="id" value=id />
                        <div class="columns narrow">{model}</div>
                    </Form>
                    <Slot name=FOUND_SLOT />
                </Panel>
            }
        });
        view! {
            <Heading title lead back=("Models", href(team, TeamPage::Models)) badge />
            {test}
            {adaptations}
            {settings}
        }
    }))
}

fn adaptations(adaptations: Vec<Adaptation>) -> AnyView {
    if adaptations.is_empty() {
        return ().into_any();
    }
    let notice = |Adaptation { model, notes, learned_at }| {
        view! {
            <Notice tone=Tone::Warn>
                <p class="words">
                    <strong>{model}</strong>
                    " · "
                    {when(learned_at)}
                </p>
                {bullets(notes)}
            </Notice>
        }
    };
    view! {
        <Panel title="Adaptations" lead="What is done differently for a model. Testing that model finds it out anew.">
            {adaptations.into_iter().map(notice).collect_view()}
        </Panel>
    }
    .into_any()
}

fn settings(connection: Connection) -> AnyView {
    let prices = [connection.input_price, connection.cached_input_price, connection.output_price];
    let sizes = price_and_window_fields(prices, connection.context_window);
    let Connection { id, name, base_url, has_key, used_by, .. } = connection;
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
                {sizes}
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
    #[server(default)] cached_input_price: String,
    output_price: String,
    #[server(default)] context_window: String,
) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let new = NewConnection {
        name,
        kind,
        base_url,
        api_key,
        input_price: typed::price("input_price", &input_price)?,
        cached_input_price: typed::price("cached_input_price", &cached_input_price)?,
        output_price: typed::price("output_price", &output_price)?,
        context_window: typed::optional_number("context_window", &context_window)?,
    };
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
    #[server(default)] cached_input_price: String,
    output_price: String,
    #[server(default)] context_window: String,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let patch = ConnectionPatch {
        name: Some(name),
        base_url: Some(base_url),
        api_key: api_key.or(remove_key.then(String::new)),
        input_price: Some(typed::price("input_price", &input_price)?),
        cached_input_price: Some(typed::price("cached_input_price", &cached_input_price)?),
        output_price: Some(typed::price("output_price", &output_price)?),
        context_window: Some(typed::optional_number("context_window", &context_window)?),
    };
    connections::update(&app, &member, id, patch).await?;
    Ok(PageUpdate::toast("Connection saved").inserting(FOUND_SLOT, || ()))
}

#[server(prefix = "", endpoint = "connections/test")]
async fn test_connection(id: ConnectionId, model: Option<String>) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let result = connections::test(&app, &member, id, ConnectionTest { model }).await?;
    Ok(PageUpdate::default().inserting(FOUND_SLOT, || test_result(result)))
}

fn test_result(TestResult { models, listing_error, model, called_tool, .. }: TestResult) -> AnyView {
    let (tone, headline) = match called_tool {
        true => (Tone::Good, format!("{model} answered, and used the tool.")),
        false => (Tone::Warn, format!("{model} answered, but did not use the tool.")),
    };
    let offer = listing_error.map_or_else(
        || {
            format!(
                "The provider offers {}, to choose from on an agent's Engine tab.",
                words::count(models.len() as i64, "model")
            )
        },
        |cause| format!("There is no list of models. {cause}"),
    );
    let chip = |model| {
        view! {
            <li>
                <code>{model}</code>
            </li>
        }
    };
    view! {
        <Notice tone>
            <p class="words">
                <strong>{headline}</strong>
                " "
                {offer}
            </p>
            <ul class="chips">{models.into_iter().map(chip).collect_view()}</ul>
        </Notice>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "connections/delete")]
async fn delete_connection(id: ConnectionId) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    connections::delete(&app, &member, id).await?;
    Ok(PageUpdate::toast("Connection deleted").go_to(href(team, TeamPage::Models)))
}
