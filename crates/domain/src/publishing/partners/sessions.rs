//! Sign-ins to the partner's page. Each request checks the key again, as the door would.
//!
//! Only the latest key signs in. One that is in its overlap may have leaked, and must not be able to rotate.

use std::time::Duration;

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter, sea_query::Expr,
};
use types::{PartnerId, Timestamp};

use crate::{
    Error, ErrorKind, Result,
    base::ClientAddress,
    people::audit,
    publishing::{
        Publishing,
        access::{DoorRefusal, KeyHolder},
    },
    store::{
        change::{Actor, AuditEntry, Change},
        rows::{
            partner,
            partner_session::{Column, Entity, Model},
        },
        secrets::{Issued, SecretHash},
    },
};

pub const LIFETIME: Duration = Duration::from_hours(12);
const PREFIX: &str = "dps";
const HOUR: Duration = Duration::from_hours(1);
const SIGN_INS_AN_HOUR: u64 = 30;
const REFUSED: &str = "This key is wrong, replaced, paused, expired or revoked, or may not be used from this network.";
const SIGNED_IN: &str = "partner.signed_in";

/// A partner at its page.
#[derive(Clone)]
pub struct SignedIn {
    pub holder: KeyHolder,
    id_hash: Vec<u8>,
}

/// Returns the secret of the sign-in. The audit gets the first of each hour.
pub async fn sign_in(app: &Publishing, from: ClientAddress, key: &str) -> Result<String> {
    let wrong = || Error { field: Some("key".into()), ..Error::new(ErrorKind::Unauthenticated, REFUSED) };
    let holder = with_latest_key(KeyHolder::check(app, Some(key.trim()), from).await)?.ok_or_else(wrong)?;
    let row = &holder.known.row;
    require_allowance(&app.db.read, row.id).await?;

    let db = app.db.begin_write().await?;
    // It locks the partner's row, so that sign-ins at once are counted one after another.
    let used = partner::Entity::update_many().col_expr(partner::Column::LastUsedAt, Expr::val(Timestamp::now()));
    used.filter(partner::Column::Id.eq(row.id)).exec(&db).await?;
    require_allowance(&db, row.id).await?;
    let secret = insert(&db, row).await?;
    if audit::count_by_partner(&db, row, SIGNED_IN, HOUR).await? == 0 {
        let entry = AuditEntry::new(SIGNED_IN, row.id.0, &row.name).detail(format!("from {}", from.0));
        entry.record_without_change(&db, &Actor::partner(row)).await?;
    }
    db.commit().await?;
    Ok(secret)
}

/// None if the sign-in has ended, or the key that it was made with no longer signs in.
pub async fn check(app: &Publishing, from: ClientAddress, secret: &str) -> Result<Option<SignedIn>> {
    let (db, id_hash) = (&app.db.read, SecretHash::of(secret).to_vec());
    let live = Entity::find_by_id(id_hash.clone()).filter(Column::ExpiresAt.gt(Timestamp::now()));
    let Some(session) = live.one(db).await? else { return Ok(None) };
    let partner = partner::Entity::find_by_id(session.partner_id).one(db).await?;
    let (Some(partner), Some(key)) = (partner, SecretHash::from_stored(&session.key_hash)) else { return Ok(None) };
    let holder = with_latest_key(KeyHolder::check_halves(app, &partner.public_half, key, from).await)?;
    Ok(holder.map(|holder| SignedIn { holder, id_hash }))
}

pub async fn sign_out(app: &Publishing, signed_in: &SignedIn) -> Result<()> {
    end(&app.db.write, Column::IdHash.eq(signed_in.id_hash.clone())).await
}

pub(super) async fn end_all(change: &Change, partner: PartnerId) -> Result<()> {
    end(change.db(), Column::PartnerId.eq(partner)).await
}

/// Returns the secret of the sign-in.
pub(super) async fn insert(db: &impl ConnectionTrait, partner: &partner::Model) -> Result<String> {
    let (secret, now) = (Issued::generate(PREFIX).reveal().to_owned(), Timestamp::now());
    let row = Model {
        id_hash: SecretHash::of(&secret).to_vec(),
        partner_id: partner.id,
        key_hash: partner.secret_hash.clone(),
        created_at: now,
        expires_at: now + LIFETIME,
    };
    Entity::insert(row.into_active_model()).exec_without_returning(db).await?;
    Ok(secret)
}

pub(super) async fn move_to_new_key(change: &Change, signed_in: &SignedIn, partner: &partner::Model) -> Result<()> {
    let moved = Entity::update_many().col_expr(Column::KeyHash, Expr::val(partner.secret_hash.clone()));
    moved.filter(Column::IdHash.eq(signed_in.id_hash.clone())).exec(change.db()).await?;
    Ok(())
}

pub(crate) async fn sweep(app: Publishing) -> Result<()> {
    Entity::delete_many().filter(Column::CreatedAt.lte(Timestamp::now() - LIFETIME)).exec(&app.db.write).await?;
    Ok(())
}

/// The rows stay until the sweep, since they count against the hour's sign-ins.
async fn end(db: &impl ConnectionTrait, which: Expr) -> Result<()> {
    Entity::update_many().col_expr(Column::ExpiresAt, Expr::val(Timestamp(0))).filter(which).exec(db).await?;
    Ok(())
}

fn with_latest_key(checked: Result<KeyHolder, DoorRefusal>) -> Result<Option<KeyHolder>> {
    match checked {
        Ok(holder) => Ok(holder.has_latest_key().then_some(holder)),
        Err(DoorRefusal::Failed(error)) => Err(error),
        Err(_) => Ok(None),
    }
}

async fn require_allowance(db: &impl ConnectionTrait, partner: PartnerId) -> Result<()> {
    let recent =
        Entity::find().filter(Column::PartnerId.eq(partner)).filter(Column::CreatedAt.gt(Timestamp::now() - HOUR));
    if recent.count(db).await? >= SIGN_INS_AN_HOUR {
        let limit = format!("This key may sign in {SIGN_INS_AN_HOUR} times an hour. Try again later.");
        return Err(Error::new(ErrorKind::Throttled, limit));
    }
    Ok(())
}
