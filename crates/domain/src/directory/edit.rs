//! What a member does to a counterparty.

use sea_orm::{ActiveModelTrait, IntoActiveModel, ModelTrait, PaginatorTrait};
use types::{
    CounterpartyId, Timestamp,
    directory::{Approve, CounterpartyDetail, CounterpartyPatch, NewCounterparty, Standing},
};

use super::{
    access::{self, Access},
    assessment::{Assessment, Dossier},
    find, fronting, get, of_team, off_the_runtime,
    watch::{Watch, moment},
};
use crate::{
    App, Error, Result,
    access::Member,
    change::{Change, Line},
    rows::counterparty,
};

const MOST_PER_TEAM: u64 = 5_000;

/// Reads the card, and pins its origin and its signers. Nothing is stored unless there is a card.
pub async fn create(app: &App, member: &Member, input: NewCounterparty) -> Result<CounterpartyDetail> {
    member.require_write()?;
    let now = Timestamp::now();
    let mut row = counterparty::Model {
        id: CounterpartyId::generate(),
        team_id: member.team(),
        name: String::new(),
        description: String::new(),
        version: String::new(),
        origin: String::new(),
        sealed_access: Vec::new(),
        has_key: false,
        jwks_url: access::key_set_address(&input.jwks_url.unwrap_or_default())?,
        trusted: member.is_operator(),
        signed: false,
        skill_count: 0,
        standing: Standing::Unavailable,
        reasons: String::new(),
        route: None,
        outcome: String::new(),
        seen_at: now,
        checked_at: now,
        check_error: None,
        failing_since: None,
        created_at: now,
    };
    let (url, key) = (access::address("url", &input.url)?, access::key(&input.key.unwrap_or_default())?);
    Access { url, key }.seal_into(app, &mut row)?;
    let assessment = read_afresh(app, row, None).await?;

    let change = Change::begin(&app.db, member).await?;
    if of_team(member.team()).count(change.db()).await? >= MOST_PER_TEAM {
        return Err(Error::conflict(format!("A team can have {MOST_PER_TEAM} counterparties. Remove one first.")));
    }
    assessment.row.clone().into_active_model().insert(change.db()).await?;
    let row = assessment.store(change.db(), &format!("Added by {}.", member.email())).await?;
    change.commit(Line::new("counterparty.added", row.id.0, &row.name).detail(&row.origin)).await?;
    get(app, member, row.id).await
}

/// The pin stays, so a new address that leads to another signer or origin still needs approval.
pub async fn update(
    app: &App,
    member: &Member,
    id: CounterpartyId,
    patch: CounterpartyPatch,
) -> Result<CounterpartyDetail> {
    member.require_write()?;
    let before = find(&app.db.read, member.team(), id).await?;
    let (mut row, mut access) = (before.clone(), Access::unseal(app, &before)?);
    if let Some(typed) = &patch.url {
        let url = access::address("url", typed)?;
        let keeps_origin = url.origin() == access.url.origin();
        // Otherwise any member could read a key by pointing its counterparty at a server of their own.
        if !keeps_origin && access.key.is_some() && patch.key.is_none() {
            return Err(Error::invalid("key", "A stored key is not sent to a new origin. Enter the key again."));
        }
        row.trusted = member.is_operator() || row.trusted && keeps_origin;
        access.url = url;
    }
    if let Some(typed) = &patch.key {
        access.key = access::key(typed)?;
    }
    if let Some(typed) = &patch.jwks_url {
        row.jwks_url = access::key_set_address(typed)?;
    }
    access.seal_into(app, &mut row)?;
    let assessment = read_afresh(app, row, Some(Dossier::load(&app.db.read, id).await?)).await?;

    let edited = [("address", &patch.url), ("key", &patch.key), ("key set", &patch.jwks_url)];
    let edited = Vec::from_iter(edited.into_iter().filter(|(_, typed)| typed.is_some()).map(|(what, _)| what));
    if edited.is_empty() {
        return get(app, member, id).await;
    }
    let summary = format!("Edited by {}: {}.", member.email(), edited.join(", "));
    store_unless_changed(app, member, &before, assessment, "counterparty.updated", &summary).await
}

/// Accepts the card that `approval` names: its contract, its origin and the keys that sign it.
pub async fn approve(app: &App, member: &Member, id: CounterpartyId, approval: Approve) -> Result<CounterpartyDetail> {
    member.require_write()?;
    let before = find(&app.db.read, member.team(), id).await?;
    if !matches!(before.standing, Standing::Pending | Standing::Blocked) {
        return Err(Error::conflict("Nothing of this counterparty waits for approval."));
    }
    let mut dossier = Dossier::load(&app.db.read, id).await?;
    let dossier = off_the_runtime(move || {
        if approval.token != dossier.token(&dossier.pin.clone().judge(&dossier.sighting)) {
            return Err(changed_meanwhile());
        }
        dossier.pin.approve(&dossier.sighting);
        Ok(dossier)
    });
    let dossier = dossier.await?;
    let sighting = dossier.sighting.clone();
    let assessment = Assessment::of(before.clone(), dossier, sighting, &access::source(app, &before)?).await?;
    let signers = if assessment.row.signed { "with the keys that sign it" } else { "as unsigned" };
    let summary = format!("Approved by {}, {signers}.", member.email());
    store_unless_changed(app, member, &before, assessment, "counterparty.approved", &summary).await
}

/// Reads the card now. If that fails, the reply's `check_error` says why.
pub async fn check(app: &App, member: &Member, id: CounterpartyId) -> Result<CounterpartyDetail> {
    member.require_write()?;
    Watch::of(app, &find(&app.db.read, member.team(), id).await?)?.check(app).await?;
    get(app, member, id).await
}

/// Refused while an agent answers by way of it.
pub async fn delete(app: &App, member: &Member, id: CounterpartyId) -> Result<()> {
    let change = Change::begin(&app.db, member).await?;
    let row = find(change.db(), member.team(), id).await?;
    let agents = fronting::agents(change.db(), member, id).await?;
    if !agents.is_empty() {
        let names = Vec::from_iter(agents.into_iter().map(|agent| agent.name)).join(", ");
        let message =
            format!("These agents answer by way of this counterparty: {names}. Give them another engine first.");
        return Err(Error::conflict(message));
    }
    let line = Line::new("counterparty.removed", id.0, &row.name).detail(&row.origin);
    row.delete(change.db()).await?;
    change.commit(line).await
}

async fn read_afresh(app: &App, row: counterparty::Model, dossier: Option<Dossier>) -> Result<Assessment> {
    let source = access::source(app, &row)?;
    let fetched = source.fetch(None).await.map_err(|error| access::refusal(&error))?;
    let (sighting, row) = (fetched.sighting.clone(), counterparty::Model { seen_at: moment(fetched.at), ..row });
    let dossier = match dossier {
        Some(dossier) => dossier,
        None => off_the_runtime(move || Ok(Dossier::first(fetched.sighting))).await?,
    };
    Assessment::of(row, dossier, sighting, &source).await
}

async fn store_unless_changed(
    app: &App,
    member: &Member,
    before: &counterparty::Model,
    assessment: Assessment,
    action: &'static str,
    summary: &str,
) -> Result<CounterpartyDetail> {
    let change = Change::begin(&app.db, member).await?;
    let current = find(change.db(), member.team(), before.id).await?;
    if (&current.outcome, &current.sealed_access) != (&before.outcome, &before.sealed_access) {
        return Err(changed_meanwhile());
    }
    let row = assessment.store(change.db(), summary).await?;
    change.commit(Line::new(action, row.id.0, &row.name).detail(format!("{}. {summary}", row.origin))).await?;
    get(app, member, row.id).await
}

fn changed_meanwhile() -> Error {
    Error::conflict("The counterparty has changed since it was shown. Look at it again.")
}
