//! What a member does to a counterparty.

use a2a_client::trust::{Terms, origin_of};
use sea_orm::{ActiveModelTrait, IntoActiveModel, ModelTrait, PaginatorTrait};
use types::{
    CounterpartyId, Timestamp,
    directory::{Approve, CounterpartyDetail, CounterpartyPatch, NewCounterparty, Standing},
};
use url::Url;

use super::{
    access,
    access::Access,
    assessment::{Assessment, StoredCard},
    duplicates, fronting, get, oauth,
    tracker::{CardTracker, timestamp_of},
};
use crate::{
    Error, Result,
    base::off_the_runtime,
    catalog::Catalog,
    people::Member,
    store::{
        change::{AuditEntry, Change},
        json_text::JsonText,
        rows::counterparty,
    },
};

const MOST_PER_TEAM: u64 = 5_000;

/// Reads the card, and pins its origin and its signers. Nothing is stored unless there is a card.
pub async fn create(app: &Catalog, member: &Member, input: NewCounterparty) -> Result<CounterpartyDetail> {
    member.require_write()?;
    let assessment = read_new(app, member, input).await?;
    let (id, change) = (assessment.row.id, member.begin_change(app).await?);
    let entry = insert(app, &change, member, assessment).await?;
    change.commit(entry).await?;
    get(app, member, id).await
}

pub(super) async fn read_new(app: &Catalog, member: &Member, input: NewCounterparty) -> Result<Assessment> {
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
        reasons: JsonText::new(&Vec::new())?,
        route: None,
        outcome: String::new(),
        seen_at: now,
        checked_at: now,
        check_error: None,
        failing_since: None,
        created_at: now,
    };
    let mut access = Access::new(&input.url, input.key.as_deref(), input.oauth.as_ref(), member.is_operator())?;
    let endpoint = access::endpoint(&input.endpoint.unwrap_or_default())?;
    access.admit_endpoint(app, &row, endpoint.as_ref(), member.is_operator())?;
    access.seal_into(app, &mut row)?;
    read_afresh(app, row, None, Terms { endpoint, is_own: input.own.unwrap_or(false) }).await
}

/// Returns what the audit says of it.
pub(super) async fn insert(
    app: &Catalog,
    change: &Change,
    member: &Member,
    assessment: Assessment,
) -> Result<AuditEntry> {
    if member.rows::<counterparty::Entity>().count(change.db()).await? >= MOST_PER_TEAM {
        return Err(Error::conflict(format!("A team can have {MOST_PER_TEAM} counterparties. Remove one first.")));
    }
    duplicates::refuse(app, change.db(), member, &assessment).await?;
    assessment.row.clone().into_active_model().insert(change.db()).await?;
    let row = assessment.store(change.db(), &format!("Added by {}.", member.email())).await?;
    Ok(AuditEntry::new("counterparty.added", row.id.0, &row.name).detail(&row.origin))
}

/// The pin stays, so a new address that leads to another signer or origin still needs approval.
pub async fn update(
    app: &Catalog,
    member: &Member,
    id: CounterpartyId,
    patch: CounterpartyPatch,
) -> Result<CounterpartyDetail> {
    member.require_write()?;
    let before = member.find(&app.db.read, id).await?;
    let (mut row, mut access) = (before.clone(), Access::unseal(app, &before)?);
    let (earlier_url, earlier_key, earlier_oauth) = (access.url.clone(), access.key.clone(), access.oauth.clone());
    let stored = StoredCard::load(&app.db.read, id).await?;
    let mut terms = stored.pin.terms.clone();
    // Otherwise any member could read a key by pointing its counterparty at a server of their own.
    let (key, oauth) = (patch.key.as_deref(), patch.oauth.as_ref().map(Option::as_ref));
    access.set_credential(key, oauth, member.is_operator())?;
    let keeps_key = access.key.is_some() && key.is_none() || access.oauth.is_some() && oauth.is_none();
    let key_again = || match earlier_oauth {
        None => Error::invalid("key", "A stored key is not sent to a new origin. Enter the key again."),
        Some(_) => {
            Error::invalid("oauth.client_secret", "A token is not sent to a new origin. Enter the secret again.")
        }
    };
    if let Some(typed) = &patch.url {
        let url = access::address("url", typed)?;
        let keeps_origin = url.origin() == access.url.origin();
        if keeps_key && !keeps_origin {
            return Err(key_again());
        }
        row.trusted = member.is_operator() || row.trusted && keeps_origin;
        access.url = url;
    }
    let endpoint = patch.endpoint.as_deref().map(access::endpoint).transpose()?;
    // A form sends the endpoint back unchanged, and the operator does not vouch for it by that.
    let endpoint = endpoint.filter(|endpoint| *endpoint != terms.endpoint);
    if let Some(endpoint) = &endpoint {
        let is_known = |url: &Url| terms.endpoint.iter().chain([&access.url]).any(|old| old.origin() == url.origin());
        if keeps_key && !endpoint.as_ref().is_none_or(is_known) {
            return Err(key_again());
        }
        access.admit_endpoint(app, &row, endpoint.as_ref(), member.is_operator())?;
        terms.endpoint = endpoint.clone();
    }
    let own = patch.own.filter(|own| *own != terms.is_own);
    terms.is_own = own.unwrap_or(terms.is_own);
    if let Some(typed) = &patch.jwks_url {
        row.jwks_url = access::key_set_address(typed)?;
    }

    let edited = [
        // The operator vouches for a private address by saving it again.
        (access.url != earlier_url || row.trusted != before.trusted).then(|| "address".to_owned()),
        (access.key != earlier_key).then(|| "key".to_owned()),
        (access.oauth != earlier_oauth).then(|| "client credentials".to_owned()),
        (row.jwks_url != before.jwks_url).then(|| "key set".to_owned()),
        endpoint.map(|url| url.map_or("endpoint removed".to_owned(), |url| format!("endpoint on {}", origin_of(&url)))),
        own.map(|own| if own { "the team's own" } else { "not the team's own" }.to_owned()),
    ];
    let edited = Vec::from_iter(edited.into_iter().flatten());
    if edited.is_empty() {
        return get(app, member, id).await;
    }
    access.seal_into(app, &mut row)?;
    let assessment = read_afresh(app, row, Some(stored), terms).await?;
    if access.url != earlier_url {
        duplicates::refuse(app, &app.db.read, member, &assessment).await?;
    }
    let summary = format!("Edited by {}: {}.", member.email(), edited.join(", "));
    store_unless_changed(app, member, &before, assessment, "counterparty.updated", &summary).await
}

/// Accepts the card that `approval` names: its contract, its origin and the keys that sign it.
pub async fn approve(
    app: &Catalog,
    member: &Member,
    id: CounterpartyId,
    approval: Approve,
) -> Result<CounterpartyDetail> {
    member.require_write()?;
    let before = member.find(&app.db.read, id).await?;
    if !matches!(before.standing, Standing::Pending | Standing::Blocked) {
        return Err(Error::conflict("Nothing of this counterparty waits for approval."));
    }
    let mut stored = StoredCard::load(&app.db.read, id).await?;
    let stored = off_the_runtime(move || {
        if approval.token != stored.token(&stored.pin.clone().judge(&stored.fetched)) {
            return Err(changed_meanwhile());
        }
        stored.pin.approve(&stored.fetched);
        Ok(stored)
    });
    let stored = stored.await?;
    let fetched = stored.fetched.clone();
    let assessment = Assessment::of(before.clone(), stored, fetched, &access::source(app, &before)?).await?;
    let signers = if assessment.row.signed { "with the keys that sign it" } else { "as unsigned" };
    let summary = format!("Approved by {}, {signers}.", member.email());
    store_unless_changed(app, member, &before, assessment, "counterparty.approved", &summary).await
}

/// Reads the card now. If that fails, the reply's `check_error` says why.
pub async fn check(app: &Catalog, member: &Member, id: CounterpartyId) -> Result<CounterpartyDetail> {
    member.require_write()?;
    CardTracker::of(app, &member.find(&app.db.read, id).await?)?.check(app).await?;
    get(app, member, id).await
}

/// Refused while an agent answers by way of it.
pub async fn delete(app: &Catalog, member: &Member, id: CounterpartyId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let row = member.find(change.db(), id).await?;
    let agents = fronting::agents(change.db(), member, id).await?;
    if !agents.is_empty() {
        let names = Vec::from_iter(agents.into_iter().map(|agent| agent.name)).join(", ");
        let message =
            format!("These agents answer by way of this counterparty: {names}. Give them another engine first.");
        return Err(Error::conflict(message));
    }
    let line = AuditEntry::new("counterparty.removed", id.0, &row.name).detail(&row.origin);
    row.delete(change.db()).await?;
    change.commit(line).await
}

async fn read_afresh(
    app: &Catalog,
    row: counterparty::Model,
    stored: Option<StoredCard>,
    terms: Terms,
) -> Result<Assessment> {
    let source = access::source(app, &row)?;
    oauth::try_out(source.key.as_ref()).await?;
    let response = source.fetch(None).await.map_err(|error| access::refusal(&error))?;
    let (fetched, row) = (response.fetched.clone(), counterparty::Model { seen_at: timestamp_of(response.at), ..row });
    let mut stored = match stored {
        Some(stored) => stored,
        None => off_the_runtime(move || Ok(StoredCard::first(response.fetched))).await?,
    };
    stored.pin.terms = terms;
    Assessment::of(row, stored, fetched, &source).await
}

async fn store_unless_changed(
    app: &Catalog,
    member: &Member,
    before: &counterparty::Model,
    assessment: Assessment,
    action: &'static str,
    summary: &str,
) -> Result<CounterpartyDetail> {
    let change = member.begin_change(app).await?;
    let current = member.find(change.db(), before.id).await?;
    if (&current.outcome, &current.sealed_access) != (&before.outcome, &before.sealed_access) {
        return Err(changed_meanwhile());
    }
    let row = assessment.store(change.db(), summary).await?;
    change.commit(AuditEntry::new(action, row.id.0, &row.name).detail(format!("{}. {summary}", row.origin))).await?;
    get(app, member, row.id).await
}

fn changed_meanwhile() -> Error {
    Error::conflict("The counterparty has changed since it was shown. Look at it again.")
}
