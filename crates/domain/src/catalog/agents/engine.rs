//! The choice of what answers for an agent.

use std::collections::BTreeSet;

use a2a_client::card::{MAX_CARD_BYTES, MAX_ENTRIES};
use sea_orm::ConnectionTrait;
use types::{
    ConnectionId, CounterpartyId, TeamId,
    agents::{Engine, EngineKind, FileKind, ModelOptions, UpstreamOptions},
};

use crate::{
    Error, Result,
    base::edits::Edits,
    catalog::{connections, directory::fronting},
    store::{json_text::JsonText, rows::agent, scoped},
};

/// Sets the agent's engine. This is the one place where a choice is checked against what the team has set up.
pub(super) async fn choose(db: &impl ConnectionTrait, agent: &mut agent::Model, engine: Engine) -> Result<()> {
    (agent.model_options, agent.upstream_options) = (None, None);
    (agent.engine, agent.connection_id, agent.model, agent.counterparty_id) = match engine {
        Engine::Lookup => (EngineKind::Lookup, None, None, None),
        Engine::Model { connection, model, effort, files } => {
            let model = connections::check_choice(db, agent.team_id, connection, &model, &files).await?;
            let files = FileKind::ALL.into_iter().filter(|kind| files.contains(kind)).collect();
            agent.model_options = Some(JsonText::new(&ModelOptions { effort, files })?);
            (EngineKind::Model, Some(connection), Some(model), None)
        }
        Engine::Upstream { counterparty, options } => {
            fronting::check_choice(db, agent.team_id, counterparty).await?;
            agent.upstream_options = Some(JsonText::new(&checked(options)?)?);
            (EngineKind::Upstream, None, None, Some(counterparty))
        }
    };
    Ok(())
}

fn checked(options: UpstreamOptions) -> Result<UpstreamOptions> {
    if !(1..=UpstreamOptions::MOST_TURN_SECONDS).contains(&options.longest_turn_seconds) {
        let message = "The longest turn is from 1 to 604,800 seconds, which is seven days.";
        return Err(Error::invalid("engine.longest_turn_seconds", message));
    }
    // An id that the counterparty does not list is kept, so that a skill which comes back stays hidden.
    let hidden = BTreeSet::from_iter(options.hidden_skills);
    if hidden.len() > MAX_ENTRIES || hidden.iter().map(String::len).sum::<usize>() > MAX_CARD_BYTES {
        return Err(Error::invalid("engine.hidden_skills", "That is more skills than a card can have."));
    }
    Ok(UpstreamOptions { hidden_skills: hidden.into_iter().collect(), ..options })
}

/// A connection or counterparty that has been deleted reads as the nil id.
pub(crate) fn chosen(agent: &agent::Model) -> Result<Engine> {
    Ok(match agent.engine {
        EngineKind::Lookup => Engine::Lookup,
        EngineKind::Model => {
            let ModelOptions { effort, files } = agent.model_options()?;
            let connection = agent.connection_id.unwrap_or(ConnectionId::NIL);
            Engine::Model { connection, model: agent.model.clone().unwrap_or_default(), effort, files }
        }
        EngineKind::Upstream => Engine::Upstream {
            counterparty: agent.counterparty_id.unwrap_or(CounterpartyId::NIL),
            options: agent.upstream_options()?,
        },
    })
}

/// Notes for the audit what differs between two choices.
pub(super) async fn note_edits(
    db: &impl ConnectionTrait,
    team: TeamId,
    edits: &mut Edits,
    before: Engine,
    after: Engine,
) -> Result<()> {
    let keeps_counterparty = matches!(
        (&before, &after),
        (Engine::Upstream { counterparty: old, .. }, Engine::Upstream { counterparty: new, .. }) if old == new
    );
    if before != after && !keeps_counterparty {
        edits.note(format!("engine: {} → {}", describe(db, team, &before).await?, describe(db, team, &after).await?));
    }
    let Engine::Upstream { options: new, .. } = after else { return Ok(()) };
    let mut old = match before {
        Engine::Upstream { options, .. } => options,
        Engine::Lookup | Engine::Model { .. } => UpstreamOptions::default(),
    };
    edits.show("pass metadata", &mut old.pass_metadata, Some(new.pass_metadata));
    edits.show("pass failures", &mut old.pass_failures, Some(new.pass_failures));
    edits.show("longest turn in seconds", &mut old.longest_turn_seconds, Some(new.longest_turn_seconds));
    edits.set("hidden skills", &mut old.hidden_skills, Some(new.hidden_skills));
    Ok(())
}

/// Names the connection or the counterparty, unless that has been deleted.
async fn describe(db: &impl ConnectionTrait, team: TeamId, engine: &Engine) -> Result<String> {
    Ok(match engine {
        Engine::Lookup => "lookup".into(),
        Engine::Model { connection, model, effort, files } => {
            let mut text = format!("model {model}");
            if *connection != ConnectionId::NIL {
                text += &format!(" of “{}”", scoped::find(db, team, *connection).await?.name);
            }
            let effort = effort.map(|effort| format!("effort {}", effort.label().to_lowercase()));
            let options = effort.into_iter().chain(files.iter().map(|kind| kind.label().to_lowercase()));
            options.fold(text, |text, option| format!("{text}, {option}"))
        }
        Engine::Upstream { counterparty: CounterpartyId::NIL, .. } => "upstream agent".into(),
        Engine::Upstream { counterparty, .. } => {
            let counterparty = scoped::find(db, team, *counterparty).await?;
            format!("upstream agent “{}” at {}", counterparty.name, counterparty.origin)
        }
    })
}
