//! The options of an agent that fronts another.

use domain::catalog::agents;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, Error,
    agents::{AgentPatch, Engine, UpstreamOptions},
    directory::CounterpartySkill,
};

use super::general::patch;
use crate::{action::*, request::MemberRequest, typed, ui::*};

/// `skills` are the counterparty's.
pub(super) fn panel(id: AgentId, options: UpstreamOptions, skills: Vec<CounterpartySkill>) -> AnyView {
    let UpstreamOptions { pass_metadata, pass_failures, longest_turn_seconds, hidden_skills } = options;
    let mut offered: Options = skills.into_iter().map(|skill| (skill.id, skill.name)).collect();
    // Were one of these missing, saving the form would show it as soon as it came back.
    let gone = hidden_skills.iter().filter(|hidden| offered.iter().all(|(id, _)| id != *hidden));
    let gone = Vec::from_iter(gone.map(|id| (id.clone(), format!("{id} (no longer offered)"))));
    offered.extend(gone);
    let hide = (!offered.is_empty()).then(|| {
        let choice = |(skill, label): (String, String)| {
            let checked = hidden_skills.contains(&skill);
            view! { <Choice label name="hidden_skills[]" value=skill checked /> }
        };
        let choices = offered.into_iter().map(choice).collect_view();
        view! {
            <Group label="Hide from the card" name="hidden_skills">
                {choices}
                <p class="hint">"A hidden skill is only left off the card. The upstream agent can still use it."</p>
            </Group>
        }
    });
    view! {
        <Panel title="Upstream options" lead="What partners see of the upstream agent, and how long it may work.">
            <Form action=SetUpstreamOptions::PATH submit="Save options">
                <Hidden name="id" value=id />
                {hide}
                <Group label="Pass to partners" name="passes">
                    <Choice
                        label="All metadata"
                        name="pass_metadata"
                        checked=pass_metadata
                        hint="Otherwise only the metadata of the card's extensions passes."
                    />
                    <Choice
                        label="The text of failures"
                        name="pass_failures"
                        checked=pass_failures
                        hint="It can name the upstream agent's hosts and internals. Your team always sees it."
                    />
                </Group>
                <div class="columns narrow">
                    <Input
                        label="Longest turn, in seconds"
                        name="longest_turn_seconds"
                        value=longest_turn_seconds.to_string()
                        inputmode="numeric"
                        hint="A turn that runs longer is cancelled. At most 604,800, which is seven days."
                    />
                </div>
            </Form>
        </Panel>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "agents/upstream")]
async fn set_upstream_options(
    id: AgentId,
    #[server(default)] pass_metadata: bool,
    #[server(default)] pass_failures: bool,
    #[server(default)] longest_turn_seconds: String,
    #[server(default)] hidden_skills: Vec<String>,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let Engine::Upstream { counterparty, .. } = agents::read(&app, &member, id).await?.engine else {
        return Err(Error::conflict("The agent has another engine by now. Reload the page.").into());
    };
    let longest_turn_seconds = typed::number("longest_turn_seconds", &longest_turn_seconds)?;
    let options = UpstreamOptions { pass_metadata, pass_failures, longest_turn_seconds, hidden_skills };
    let engine = Some(Engine::Upstream { counterparty, options });
    patch(id, AgentPatch { engine, ..AgentPatch::default() }, "Options saved").await
}
