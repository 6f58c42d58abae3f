//! Calling a counterparty, by the card as it is now.

use std::sync::Arc;

use a2a::Content;
use a2a_client::{
    call::{CallError, Client, Earlier, Outgoing, RunningCall},
    discovery::{CardResponse, FetchError},
    select::{Unfit, adapt, bind},
};
use http::HeaderMap;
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
    #[error("{}", access::explanation(.0))]
    Card(#[from] FetchError),
    #[error("Calls to the counterparty have stopped. {0}")]
    Stopped(String),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    /// An agent that repeated the address in its answer would have us fetch it for the caller, with the team's key.
    #[error("A file's address must not be one of the agent's own.")]
    OwnAddress,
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
            NotCalled::Unfit(_) | NotCalled::OwnAddress => Error::invalid("text", cause.to_string()),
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
    outgoing: &Outgoing,
    headers: &HeaderMap,
    fit: Fit<'_>,
    earlier: Earlier,
) -> Result<RunningCall, NotCalled> {
    let tracker = CardTracker::of(app, &scoped::find(&app.db.read, team, id).await?)?;
    let attempt = async |response: Arc<CardResponse>| {
        let client = client(&tracker, &tracker.record(app, &response).await?)?;
        let (card, mut outgoing) = (&response.fetched.card, outgoing.clone());
        let parts = &mut outgoing.message.parts;
        if parts.iter().any(|part| matches!(&part.content, Content::Url(url) if client.own_address(url).is_some())) {
            return Err(NotCalled::OwnAddress);
        }
        match fit {
            Fit::Exactly(skill) => bind(card, skill, parts)?,
            Fit::Adapted => adapt(card, parts)?,
        }
        Ok(client.with_headers(headers.clone()).ask(&outgoing, earlier).await?)
    };
    let blames_card = |error: &NotCalled| matches!(error, NotCalled::Call(error) if error.blames_card());
    let asked = tracker.cache.with_card(&attempt, blames_card).await;
    if let Err(NotCalled::Card(error)) = &asked {
        tracker.record_failure(app, error).await?;
    }
    asked
}

/// For a task that has begun, so the card is not read again.
pub(crate) async fn client_of(app: &Catalog, team: TeamId, id: CounterpartyId) -> Result<Client, NotCalled> {
    let row = scoped::find(&app.db.read, team, id).await?;
    client(&*CardTracker::of(app, &row)?, &row)
}

fn client(tracker: &CardTracker, row: &counterparty::Model) -> Result<Client, NotCalled> {
    let Some(route) = &row.route else {
        return Err(NotCalled::Stopped(row.reasons.parse()?.join(" ")));
    };
    let source = tracker.cache.source();
    Ok(Client::new(&source.policy, route.parse()?, source.key.clone())?)
}
