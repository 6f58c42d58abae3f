//! Calling a counterparty, by the card as it is now.

use std::sync::Arc;

use a2a::Message;
use a2a_client::{
    call::{CallError, Client, RunningCall},
    discovery::{CardResponse, FetchError},
    select::{Unfit, adapt, bind},
};
use types::{CounterpartyId, TeamId};

use super::{access, tracker::CardTracker};
use crate::{
    Error, ErrorKind,
    catalog::Catalog,
    store::{rows::counterparty, scoped},
};

/// Why no turn began. Each is worded for the team, and holds no secret.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NotCalled {
    #[error("{}", access::complaint(.0))]
    Card(#[from] FetchError),
    #[error("Calls to the counterparty have stopped. {0}")]
    Stopped(String),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error("The call to the counterparty failed: {0}.")]
    Call(#[from] CallError),
    #[error(transparent)]
    Ours(#[from] Error),
}

impl From<NotCalled> for Error {
    fn from(cause: NotCalled) -> Self {
        match cause {
            NotCalled::Ours(error) => error,
            NotCalled::Stopped(_) => Error::conflict(cause.to_string()),
            NotCalled::Unfit(Unfit::NoSuchSkill(_)) => Error::invalid("skill", cause.to_string()),
            NotCalled::Unfit(Unfit::Schema { .. }) => Error::invalid("data", cause.to_string()),
            NotCalled::Unfit(_) => Error::invalid("text", cause.to_string()),
            NotCalled::Card(_) | NotCalled::Call(_) => Error::new(ErrorKind::Upstream, cause.to_string()),
        }
    }
}

/// How a message is fitted to the card before it is sent.
#[derive(Clone, Copy)]
pub(crate) enum Fit<'a> {
    /// As it is, to the skill with this id or to any.
    Exactly(Option<&'a str>),
    /// With JSON turned into text, or text into JSON, if the card takes only the other.
    Adapted,
}

pub(crate) async fn ask(
    app: &Catalog,
    team: TeamId,
    id: CounterpartyId,
    message: &Message,
    fit: Fit<'_>,
) -> Result<RunningCall, NotCalled> {
    let tracker = CardTracker::of(app, &scoped::find(&app.db.read, team, id).await?)?;
    let attempt = async |response: Arc<CardResponse>| {
        let client = client(&tracker, &tracker.record(app, &response).await?)?;
        let (card, mut message) = (&response.fetched.card, message.clone());
        match fit {
            Fit::Exactly(skill) => bind(card, skill, &message.parts)?,
            Fit::Adapted => adapt(card, &mut message.parts)?,
        }
        Ok(client.ask(&message).await?)
    };
    let blames_card = |error: &NotCalled| matches!(error, NotCalled::Call(error) if error.blames_card());
    let asked = tracker.cache.with_card(&attempt, blames_card).await;
    if let Err(NotCalled::Card(error)) = &asked {
        tracker.record_failure(app, error).await?;
    }
    asked
}

pub(crate) async fn cancel(app: &Catalog, team: TeamId, id: CounterpartyId, task_id: &str) -> Result<(), NotCalled> {
    let row = scoped::find(&app.db.read, team, id).await?;
    let client = client(&*CardTracker::of(app, &row)?, &row)?;
    client.cancel(task_id).await?;
    Ok(())
}

fn client(tracker: &CardTracker, row: &counterparty::Model) -> Result<Client, NotCalled> {
    let Some(route) = &row.route else {
        return Err(NotCalled::Stopped(row.reasons.parse()?.join(" ")));
    };
    let source = tracker.cache.source();
    Ok(Client::new(&source.policy, route.parse()?, source.key.clone())?)
}
