//! The keys that sign this server's cards. One is current; after a rotation the one before signs beside it for a while.

mod keyring;

use std::time::Duration;

pub(crate) use keyring::Keyring;
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter,
    QueryOrder, QuerySelect, QueryTrait,
};
use types::{
    Page, PageQuery, Timestamp,
    audit::Via,
    signing::{SigningKey, SigningKeyState, SigningRotation},
};
use uuid::Uuid;

use crate::{
    Error, Result,
    base::{paging, time::DAY},
    people::Member,
    publishing::Publishing,
    store::{
        change,
        change::{Actor, AuditEntry, Change},
        db::Db,
        rows::{membership, signing_key, user},
        secrets::Vault,
    },
};

const USUAL_OVERLAP: Duration = DAY.saturating_mul(7);
const LONGEST_OVERLAP: Duration = DAY.saturating_mul(365);
/// Each adds its signatures to every card.
const MOST_SIGNING_KEYS: usize = 4;

/// Someone who may change the signing keys.
pub struct KeyAdmin<'a> {
    db: &'a Db,
    vault: &'a Vault,
    actor: Actor,
}

impl<'a> KeyAdmin<'a> {
    pub fn operator(app: &'a Publishing, member: &Member) -> Result<Self> {
        member.require_operator()?;
        member.require_write()?;
        Ok(Self { db: &app.db, vault: &app.vault, actor: member.actor() })
    }

    /// Whoever runs an admin command. What they do is written in the audit of the operator's first team.
    pub async fn command_line(db: &'a Db, vault: &'a Vault) -> Result<Self> {
        let operators = user::Entity::find().select_only().column(user::Column::Id);
        let operators = operators.filter(user::Column::IsOperator.eq(true)).into_query();
        let memberships = membership::Entity::find().filter(membership::Column::UserId.in_subquery(operators));
        let first = memberships.order_by_asc(membership::Column::CreatedAt).one(&db.read).await?;
        let first =
            first.ok_or_else(|| Error::conflict("This server has no operator yet. Create an account first."))?;
        Ok(Self { db, vault, actor: Actor::without_account(first.team_id, Via::Cli) })
    }
}

/// Newest first. Nothing in it is secret, so any member may ask.
pub async fn keys(app: &Publishing, _: &Member, query: &PageQuery) -> Result<Page<SigningKey>> {
    keys_in(&app.db, query).await
}

/// [`keys`], for the command line.
pub async fn keys_in(db: &Db, query: &PageQuery) -> Result<Page<SigningKey>> {
    let found = signing_key::Entity::find().filter(paging::matching(query, &[signing_key::Column::Kid])?);
    let now = Timestamp::now();
    Ok(paging::newest_first(&db.read, found, signing_key::Column::Id, query).await?.map(|row| view(&row, now)))
}

/// Returns the new key.
pub async fn rotate(KeyAdmin { db, vault, actor }: KeyAdmin<'_>, rotation: SigningRotation) -> Result<SigningKey> {
    let overlap = rotation.overlap_seconds.map_or(USUAL_OVERLAP, |seconds| Duration::from_secs(seconds.into()));
    if overlap > LONGEST_OVERLAP {
        return Err(Error::invalid("overlap_seconds", "The overlap must be at most 365 days."));
    }
    let change = Change::begin_as(db, actor).await?;
    let now = Timestamp::now();
    if !overlap.is_zero() && signing_at(change.db(), now).await?.len() >= MOST_SIGNING_KEYS {
        let advice = "Withdraw one, or wait until its overlap ends.";
        return Err(Error::conflict(format!("{MOST_SIGNING_KEYS} keys are signing already. {advice}")));
    }
    let until = signing_key::Column::SignsUntil;
    let replace = signing_key::Entity::update_many().col_expr(until, (now + overlap).into());
    replace.filter(until.is_null()).exec(change.db()).await?;
    let new = make_key(change.db(), vault).await?;
    let detail = format!("the key before it signs until {}", now + overlap);
    change.commit(AuditEntry::new("signing_key.rotated", new.id, &new.kid).detail(detail)).await?;
    Ok(view(&new, now))
}

/// The key stops signing and leaves the key set at once. A new key takes the place of the current one.
pub async fn withdraw(KeyAdmin { db, vault, actor }: KeyAdmin<'_>, fingerprint: &str) -> Result<()> {
    let change = Change::begin_as(db, actor).await?;
    let now = Timestamp::now();
    let key = signing_at(change.db(), now).await?.into_iter().find(|key| key.kid == fingerprint.trim());
    let key = key.ok_or_else(|| Error::not_found("key among those that sign"))?;
    let mut line = AuditEntry::new("signing_key.withdrawn", key.id, &key.kid);
    if key.signs_until.is_none() {
        line = line.detail(format!("replaced by {}", make_key(change.db(), vault).await?.kid));
    }
    let (sealed, signs_until, withdrawn) = (Set(Vec::new()), Set(Some(now)), Set(true));
    signing_key::ActiveModel { sealed, signs_until, withdrawn, ..key.into() }.update(change.db()).await?;
    change.commit(line).await
}

/// Makes the first key. Of replicas that start together, the first to get the counter's lock does.
pub(crate) async fn ensure_key(db: &Db, vault: &Vault) -> Result<()> {
    if signing_key::Entity::find().one(&db.read).await?.is_none() {
        let locked = change::next_generation(db).await?;
        if signing_key::Entity::find().one(&locked).await?.is_none() {
            make_key(&locked, vault).await?;
        }
        locked.commit().await?;
    }
    Ok(())
}

async fn make_key(db: &impl ConnectionTrait, vault: &Vault) -> Result<signing_key::Model> {
    let (id, key) = (Uuid::now_v7(), a2a::signature::SigningKey::generate());
    let sealed = vault.seal(id, &key.to_pkcs8())?;
    let kid = key.kid().into();
    let row = signing_key::Model { id, kid, sealed, created_at: Timestamp::now(), signs_until: None, withdrawn: false };
    Ok(row.into_active_model().insert(db).await?)
}

/// Oldest first, so that a verifier which knows only the old key meets its signature first.
async fn signing_at(db: &impl ConnectionTrait, now: Timestamp) -> Result<Vec<signing_key::Model>> {
    use signing_key::Column::{Id, SignsUntil, Withdrawn};
    let in_time = sea_orm::Condition::any().add(SignsUntil.is_null()).add(SignsUntil.gt(now));
    Ok(signing_key::Entity::find().filter(Withdrawn.eq(false)).filter(in_time).order_by_asc(Id).all(db).await?)
}

fn view(row: &signing_key::Model, now: Timestamp) -> SigningKey {
    let state = match row.signs_until {
        _ if row.withdrawn => SigningKeyState::Withdrawn,
        None => SigningKeyState::Current,
        Some(until) if now < until => SigningKeyState::Overlapping,
        Some(_) => SigningKeyState::Retired,
    };
    SigningKey { fingerprint: row.kid.clone(), state, created_at: row.created_at, signs_until: row.signs_until }
}
