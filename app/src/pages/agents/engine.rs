#![expect(clippy::too_many_arguments, reason = "a server function takes one for each field of its form")]

use domain::catalog::{agents, connections, directory};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, ConnectionId, CounterpartyId, Error, Result, TeamId,
    agents::{AgentPatch, Engine, EngineKind, UpstreamOptions},
    cabinet::TeamPage,
    directory::NewCounterparty,
};

use super::{general::patch, read, tab, upstream};
use crate::{
    action::*, href::href, page_update::PageUpdate, pages::directory::EndpointField, query::longest_page,
    request::MemberRequest, screen::Screen, ui::*,
};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let MemberRequest { app, member, .. } = &request;
    let agent = read(&request, id).await?;
    let connections = connections::list(app, member, &longest_page()).await?.items;
    let mut connections = options(connections.into_iter().map(|connection| (connection.id, connection.name)));
    let counterparties = directory::list(app, member, &longest_page()).await?.items;
    let mut counterparties =
        options(counterparties.into_iter().map(|known| (known.id, format!("{} ({})", known.name, known.origin))));
    match agent.engine {
        Engine::Lookup => {}
        Engine::Model { connection, .. } => keep_on_offer(&mut connections, connection.to_string()),
        Engine::Upstream { counterparty, .. } => keep_on_offer(&mut counterparties, counterparty.to_string()),
    }
    let fronted = match &agent.engine {
        Engine::Upstream { counterparty, options } => {
            Some((options.clone(), directory::get(app, member, *counterparty).await?.skills))
        }
        Engine::Lookup | Engine::Model { .. } => None,
    };
    let (team, engine, instructions) = (request.team, agent.engine.clone(), agent.instructions.clone());

    Ok(tab(team, &agent, "Engine", move || {
        let fronted = fronted.map(|(options, skills)| upstream::panel(id, options, skills));
        let is_lookup = engine == Engine::Lookup;
        let (model, upstream) = (model_option(team, &engine, connections), upstream_option(&engine, counterparties));
        view! {
            <Panel title="Engine" lead="What answers when someone writes to this agent.">
                <Form action=SetEngine::PATH submit="Save engine">
                    <Hidden name="id" value=id />
                    <Group label="Answer by" name="kind">
                        <div class="option">
                            <Choice
                                kind="radio"
                                name="kind"
                                value="lookup"
                                checked=is_lookup
                                label="Lookup, without a model"
                                hint="Searches the agent's skills and quotes the best passage. It needs no account \
                                and costs nothing."
                            />
                        </div>
                        {model}
                        {upstream}
                    </Group>
                </Form>
            </Panel>
            {fronted}
            <Panel
                title="Instructions"
                lead="A model reads these at the start of every turn. The other engines do not use them."
            >
                <Form action=SetInstructions::PATH submit="Save instructions">
                    <Hidden name="id" value=id />
                    <TextArea
                        label="Instructions"
                        name="instructions"
                        value=instructions
                        rows=8
                        hint="They are never on the card, but a model can repeat them to a partner. Keep secrets out."
                    />
                </Form>
            </Panel>
        }
    }))
}

/// Only the newest are listed. Were the current one missing, saving the form would point the agent at another.
fn keep_on_offer(offered: &mut Options, current: String) {
    if offered.iter().all(|(id, _)| *id != current) {
        offered.insert(0, (current, "The current one".into()));
    }
}

fn model_option(team: TeamId, engine: &Engine, connections: Options) -> AnyView {
    let (checked, connection, model) = match engine {
        Engine::Model { connection, model } => (true, connection.to_string(), model.clone()),
        _ => Default::default(),
    };
    let fields = if connections.is_empty() {
        let models = href(team, TeamPage::Models);
        view! { <p>"There is no connection yet. "<a href=models>"Add one under Models"</a>"."</p> }.into_any()
    } else {
        view! {
            <div class="columns narrow">
                <Select label="Connection" name="connection" options=connections value=connection />
                <Input
                    label="Model name"
                    name="model"
                    value=model
                    hint="Testing a connection, under Models, lists them."
                />
            </div>
        }
        .into_any()
    };
    view! {
        <div class="option">
            <Choice
                kind="radio"
                name="kind"
                value="model"
                checked
                label="A model"
                hint="Follows the instructions below, and reads the agent's skills through read-only tools."
            />
            {fields}
        </div>
    }
    .into_any()
}

fn upstream_option(engine: &Engine, counterparties: Options) -> AnyView {
    let chosen = match engine {
        Engine::Upstream { counterparty, .. } => counterparty.to_string(),
        _ => String::new(),
    };
    let checked = !chosen.is_empty();
    let address_hint = match counterparties.is_empty() {
        true => "The agent's origin, or its card's link. It is added to the directory.",
        false => "To use another agent, paste its origin or its card's link. It is added to the directory.",
    };
    let known = (!counterparties.is_empty())
        .then(|| view! { <Select label="Counterparty" name="counterparty" options=counterparties value=chosen /> });
    view! {
        <div class="option">
            <Choice
                kind="radio"
                name="kind"
                value="upstream"
                checked
                label="An upstream agent"
                hint="Puts this door in front of an A2A agent that you already run. The card's skills follow that \
                agent's."
            />
            {known}
            <Input
                label="Address"
                name="url"
                inputmode="url"
                placeholder="https://agents.example.com"
                hint=address_hint
            />
            <div class="columns narrow">
                <Input
                    label="Key"
                    name="key"
                    kind="password"
                    autocomplete="new-password"
                    hint="Optional. Stored encrypted, and never shown again."
                />
                <EndpointField value="" />
            </div>
            <Notice tone=Tone::Warn>
                "What the upstream agent may do is decided there, not here. If it has tools, memory or a network, a \
                 partner's message can reach them."
            </Notice>
        </div>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "agents/engine")]
async fn set_engine(
    id: AgentId,
    kind: EngineKind,
    connection: Option<ConnectionId>,
    #[server(default)] model: String,
    counterparty: Option<CounterpartyId>,
    url: Option<String>,
    key: Option<String>,
    endpoint: Option<String>,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    if kind == EngineKind::Upstream && (url.is_some() || key.is_some() || endpoint.is_some()) {
        let url = url.ok_or_else(|| Error::invalid("url", "Paste the address that the key or endpoint belongs to."))?;
        agents::front(&app, &member, id, NewCounterparty { url, key, endpoint, ..NewCounterparty::default() }).await?;
        return Ok(PageUpdate::toast("Engine saved"));
    }
    let engine = match (kind, connection, counterparty) {
        (EngineKind::Lookup, ..) => Engine::Lookup,
        (EngineKind::Model, Some(connection), _) => Engine::Model { connection, model },
        (EngineKind::Upstream, _, Some(counterparty)) => match agents::read(&app, &member, id).await?.engine {
            Engine::Upstream { options, .. } => Engine::Upstream { counterparty, options },
            _ => Engine::Upstream { counterparty, options: UpstreamOptions::default() },
        },
        (EngineKind::Model, None, _) => Err(Error::invalid("kind", "Add a connection first."))?,
        (EngineKind::Upstream, _, None) => Err(Error::invalid("url", "Paste the agent's address."))?,
    };
    patch(id, AgentPatch { engine: Some(engine), ..AgentPatch::default() }, "Engine saved").await
}

#[server(prefix = "", endpoint = "agents/instructions")]
async fn set_instructions(id: AgentId, instructions: String) -> ActionResult {
    patch(id, AgentPatch { instructions: Some(instructions), ..AgentPatch::default() }, "Instructions saved").await
}
