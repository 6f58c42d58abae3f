#![expect(clippy::too_many_arguments, reason = "a server function takes one for each field of its form")]

use domain::catalog::{agents, connections, directory};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, ConnectionId, CounterpartyId, Error, Result,
    agents::{AgentPatch, Effort, Engine, EngineKind, FileKind, UpstreamOptions},
    directory::NewCounterparty,
};

use super::{general::patch, model, read, tab, upstream};
use crate::{
    action::*,
    page_update::PageUpdate,
    pages::directory::{
        EndpointField,
        oauth::{OAuthFields, TypedOAuth},
    },
    query::longest_page,
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let MemberRequest { app, member, .. } = &request;
    let agent = read(&request, id).await?;
    let connections = connections::list(app, member, &longest_page()).await?.items;
    let listed = model::listed(&request, &connections).await?;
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
        let (model, upstream) =
            (model::option(team, &engine, connections, listed), upstream_option(&engine, counterparties));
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
            <OAuthFields />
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
    effort: Option<Effort>,
    #[server(default)] files: Vec<FileKind>,
    counterparty: Option<CounterpartyId>,
    url: Option<String>,
    key: Option<String>,
    #[server(default)] oauth: TypedOAuth,
    endpoint: Option<String>,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let oauth = oauth.unless_unchanged(None);
    if kind == EngineKind::Upstream && (url.is_some() || key.is_some() || oauth.is_some() || endpoint.is_some()) {
        let url = url.ok_or_else(|| Error::invalid("url", "Paste the address that the key or endpoint belongs to."))?;
        agents::front(&app, &member, id, NewCounterparty { url, key, oauth, endpoint, ..NewCounterparty::default() })
            .await?;
        return Ok(PageUpdate::toast("Engine saved"));
    }
    let engine = match (kind, connection, counterparty) {
        (EngineKind::Lookup, ..) => Engine::Lookup,
        (EngineKind::Model, Some(connection), _) => Engine::Model { connection, model, effort, files },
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
