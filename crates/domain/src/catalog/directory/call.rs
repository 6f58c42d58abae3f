//! Calling a counterparty, by the card as it is now.

use std::{pin::pin, sync::Arc};

use a2a::{Content, Part};
use a2a_client::{
    call::{CallError, Client, Earlier, Outgoing, Room, RunningCall},
    discovery::{CardResponse, FetchError},
    select::{Unfit, adapt, bind, needs_schema_check},
};
use http::HeaderMap;
use types::{CounterpartyId, TeamId};

use super::{access, tracker::CardTracker};
use crate::{
    Claim, Error, ErrorKind,
    base::off_the_runtime,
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

pub(crate) struct Request<'a> {
    pub outgoing: Outgoing,
    pub headers: HeaderMap,
    pub fit: Fit<'a>,
    pub earlier: Earlier,
    pub claim: Claim,
    /// Counts the replies.
    pub room: Arc<dyn Room>,
}

/// A counterparty as it was stored when this was made. Any change of its team's makes this stale.
pub(crate) struct Callee {
    team: TeamId,
    tracker: Arc<CardTracker>,
    outcome: String,
    client: Option<Client>,
}

impl Callee {
    pub async fn load(app: &Catalog, team: TeamId, id: CounterpartyId) -> Result<Self, Error> {
        let row = scoped::find(&app.db.read, team, id).await?;
        let tracker = CardTracker::of(app, &row)?;
        Ok(Self { team, client: client(&tracker, &row).ok(), tracker, outcome: row.outcome })
    }

    /// Only a card that has not been judged as it is stored here costs a read.
    async fn client_for(&self, app: &Catalog, response: &CardResponse) -> Result<Client, NotCalled> {
        match &self.client {
            Some(client) if self.tracker.has_judged(response, &self.outcome) => Ok(client.for_new_call()),
            _ => client(&self.tracker, &Box::pin(self.tracker.record(app, response)).await?),
        }
    }
}

pub(crate) async fn ask(app: &Catalog, callee: &Callee, request: Request<'_>) -> Result<RunningCall, NotCalled> {
    let Request { outgoing, headers, fit, earlier, claim, room } = &request;
    let (tracker, team) = (&callee.tracker, callee.team);
    let send = async |client: Client, response: Arc<CardResponse>| {
        let mut outgoing = outgoing.clone();
        let parts = &mut outgoing.message.parts;
        if parts.iter().any(|part| matches!(&part.content, Content::Url(url) if client.own_address(url).is_some())) {
            return Err(NotCalled::OwnAddress);
        }
        let skill = match *fit {
            Fit::Exactly(skill) => skill,
            Fit::Adapted => {
                adapt(&response.fetched.card, parts);
                None
            }
        };
        check_fit(app, team, response, skill, parts).await?;
        Ok(client.with_headers(headers.clone()).with_room(room.clone()).ask(&outgoing, *earlier).await?)
    };
    let attempt = async |response: Arc<CardResponse>| {
        let client = callee.client_for(app, &response).await?;
        claim.run_turn(pin!(send(client, response))).await
    };
    let blames_card = |error: &NotCalled| matches!(error, NotCalled::Call(error) if error.blames_card());
    let asked = tracker.cache.with_card(&attempt, blames_card).await;
    if let Err(NotCalled::Card(error)) = &asked {
        Box::pin(tracker.record_failure(app, error)).await?;
    }
    asked
}

/// A team's schemas are checked one at a time, so that costly ones take one core at most.
async fn check_fit(
    app: &Catalog,
    team: TeamId,
    response: Arc<CardResponse>,
    skill: Option<&str>,
    parts: &[Part],
) -> Result<(), NotCalled> {
    if !needs_schema_check(&response.fetched.card, parts) {
        return Ok(bind(&response.fetched.card, skill, parts)?);
    }
    let turn = app.directories.schema_checks.lock().entry(team).or_default().clone();
    let (turn, skill, parts) = (turn.lock_owned().await, skill.map(str::to_owned), parts.to_vec());
    let check = move || {
        let _turn = turn;
        Ok(bind(&response.fetched.card, skill.as_deref(), &parts))
    };
    Ok(off_the_runtime(check).await??)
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
