//! What a partner has allowed. Giving and ending a consent are changes, so the cached partner knows which ones hold.

use std::time::Duration;

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};
use serde::{Deserialize, Serialize};
use types::{ConsentId, Timestamp, partner_page::OwnConsent};

use super::{redirects, resources};
use crate::{
    Error, ErrorKind, Result,
    base::ClientAddress,
    people::audit,
    publishing::{
        Publishing,
        access::{Audience, KeyHolder, is_key_of},
        partners::sessions::SignedIn,
    },
    store::{
        change::{Actor, AuditEntry, Change},
        rows::{
            consent::{Column, Entity, Model},
            partner,
        },
        secrets::{Sealed, SecretHash},
    },
};

const CODE_LIFETIME: Duration = Duration::from_mins(5);
const MOST_CONSENTS: usize = 500;
/// Each is a change of settings and a line of the team's audit.
const CONSENTS_AN_HOUR: u64 = 60;
const CONSENTED: &str = "partner.consented";

pub(super) struct NewConsent<'a> {
    pub client_id: &'a str,
    pub client_name: &'a str,
    pub redirect_uri: &'a str,
    pub code_challenge: Option<&'a str>,
    pub audience: Option<Audience>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Code(pub ConsentId);

impl Sealed for Code {
    const PREFIX: &str = "ema";
}

/// Returns the code.
pub(super) async fn give(
    app: &Publishing,
    holder: &KeyHolder,
    from: ClientAddress,
    new: NewConsent<'_>,
) -> Result<String> {
    let partner = &holder.known.row;
    // What can be refused is refused before the change, whose lock all teams share, and again within it.
    require_room(&app.db.read, partner).await?;
    let change = Change::begin_as(&app.db, Actor::partner(partner)).await?;
    require_room(change.db(), partner).await?;
    let now = Timestamp::now();
    let row = Model {
        id: ConsentId::generate(),
        partner_id: partner.id,
        key_hash: partner.secret_hash.clone(),
        client_hash: SecretHash::of(new.client_id).to_vec(),
        client_name: new.client_name.into(),
        redirect_uri: new.redirect_uri.into(),
        code_challenge: new.code_challenge.map(Into::into),
        agent_id: new.audience.map(|Audience(_, agent)| agent),
        channel: new.audience.map(|Audience(channel, _)| channel),
        serial: 0,
        rate_full_at: 0,
        created_at: now,
        renewed_at: now,
        expires_at: now + CODE_LIFETIME,
    };
    let (code, detail) = (Code(row.id).seal(&app.vault)?, format!("{}; from {}", described(&row), from.0));
    Entity::insert(row.into_active_model()).exec_without_returning(change.db()).await?;
    change.commit(AuditEntry::new(CONSENTED, partner.id.0, &partner.name).detail(detail)).await?;
    Ok(code)
}

/// The latest first.
pub async fn list(app: &Publishing, holder: &KeyHolder) -> Result<Vec<OwnConsent>> {
    let mut consents = Vec::new();
    for row in live(&app.db.read, &holder.known.row).await? {
        consents.push(OwnConsent {
            id: row.id,
            reach: resources::reach(app, holder, audience_of(&row)).await?,
            destination: redirects::destination(&row.redirect_uri),
            app_name: row.client_name,
            created_at: row.created_at,
            renewed_at: row.renewed_at,
        });
    }
    Ok(consents)
}

pub async fn end_own(app: &Publishing, signed_in: &SignedIn, id: ConsentId) -> Result<()> {
    let partner = &signed_in.holder.known.row;
    let own = Entity::find_by_id(id).filter(Column::PartnerId.eq(partner.id)).one(&app.db.read).await?;
    end(app, partner, &own.ok_or_else(|| Error::not_found("app"))?, "by the partner").await
}

/// Its tokens are refused from the next request. `why` is for the audit.
pub(super) async fn end(app: &Publishing, partner: &partner::Model, row: &Model, why: &str) -> Result<()> {
    let change = Change::begin_as(&app.db, Actor::partner(partner)).await?;
    if Entity::delete_by_id(row.id).exec(change.db()).await?.rows_affected == 0 {
        return Ok(());
    }
    let entry = AuditEntry::new("partner.consent_ended", partner.id.0, &partner.name);
    change.commit(entry.detail(format!("{}; {why}", described(row)))).await
}

/// It needs no change, because a consent's last access token expires long before the consent does.
pub(crate) async fn sweep(app: Publishing) -> Result<()> {
    Entity::delete_many().filter(Column::ExpiresAt.lte(Timestamp::now())).exec(&app.db.write).await?;
    Ok(())
}

pub(super) fn audience_of(row: &Model) -> Option<Audience> {
    Some(Audience(row.channel?, row.agent_id?))
}

fn described(row: &Model) -> String {
    format!("“{}”, at {}", row.client_name, redirects::destination(&row.redirect_uri))
}

/// Without those that have expired, or whose key has stopped.
async fn live(db: &impl ConnectionTrait, partner: &partner::Model) -> Result<Vec<Model>> {
    let own = Entity::find().filter(Column::PartnerId.eq(partner.id)).filter(Column::ExpiresAt.gt(Timestamp::now()));
    let mut rows = own.order_by_desc(Column::Id).all(db).await?;
    rows.retain(|row| SecretHash::from_stored(&row.key_hash).is_some_and(|key| is_key_of(partner, key)));
    Ok(rows)
}

async fn require_room(db: &impl ConnectionTrait, partner: &partner::Model) -> Result<()> {
    if audit::count_by_partner(db, partner, CONSENTED, Duration::from_hours(1)).await? >= CONSENTS_AN_HOUR {
        let limit = format!("This key may allow {CONSENTS_AN_HOUR} apps an hour. Try again later.");
        return Err(Error::new(ErrorKind::Throttled, limit));
    }
    if live(db, partner).await?.len() >= MOST_CONSENTS {
        return Err(Error::conflict(format!("This key has allowed {MOST_CONSENTS} apps. Disconnect one under Apps.")));
    }
    Ok(())
}
