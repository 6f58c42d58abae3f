//! Partners as their team manages them: a name, a key, the agents they may call, and limits.

mod grants;
mod view;

use std::time::Duration;

use sea_orm::{
    ActiveModelTrait, ActiveValue::NotSet, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, sea_query::Expr,
};
use types::{
    PartnerId, Timestamp,
    partners::{
        DEFAULT_CONCURRENT_TASKS, DEFAULT_MESSAGES_PER_MINUTE, DEFAULT_MONTHLY_TOKENS, DEFAULT_STORAGE_MIB, IssuedKey,
        NewPartner, Partner, PartnerPatch, Rotation,
    },
};
pub(crate) use view::having;
pub use view::{list, read};

use crate::{
    Error, Result,
    base::{edits::Edits, text},
    people::Member,
    publishing::Publishing,
    store::{
        change::{AuditEntry, Change},
        rows::{meter, partner},
        secrets::Issued,
    },
};

pub(super) const KEY_PREFIX: &str = "emk";
const LONGEST_REFERENCE: usize = 200;
const HIGHEST_LIMIT: i64 = 1_000_000_000_000;
const LONGEST_OVERLAP_SECONDS: i64 = 365 * 86_400;
/// The end of the year 9999, after which RFC 3339 has no way to write a time.
const LATEST_EXPIRY: Timestamp = Timestamp(253_402_300_799_999);

pub async fn create(app: &Publishing, member: &Member, new: NewPartner) -> Result<IssuedKey> {
    let change = member.begin_change(app).await?;
    let issued = Issued::generate(KEY_PREFIX);
    let key = issued.reveal().to_owned();
    let row = partner::Model {
        id: PartnerId::generate(),
        team_id: member.team(),
        name: text::name("name", &new.name, text::NAME)?,
        reference: reference(&new.reference.unwrap_or_default())?,
        public_half: issued.public_half,
        secret_hash: issued.secret_hash,
        old_secret_hash: None,
        old_secret_until: None,
        messages_per_minute: limit("messages_per_minute", new.messages_per_minute)?
            .unwrap_or(DEFAULT_MESSAGES_PER_MINUTE),
        concurrent_tasks: limit("concurrent_tasks", new.concurrent_tasks)?.unwrap_or(DEFAULT_CONCURRENT_TASKS),
        monthly_tokens: limit("monthly_tokens", new.monthly_tokens)?.unwrap_or(DEFAULT_MONTHLY_TOKENS),
        monthly_tasks: limit("monthly_tasks", new.monthly_tasks)?,
        storage_mib: limit("storage_mib", new.storage_mib)?.unwrap_or(DEFAULT_STORAGE_MIB),
        paused: false,
        expires_at: expiry(new.expires_at)?,
        created_at: Timestamp::now(),
        last_used_at: None,
        revoked_at: None,
    };
    let row = row.into_active_model().insert(change.db()).await?;
    let granted = grants::replace(&change, member, row.id, new.agents).await?;
    change.commit(AuditEntry::new("partner.created", row.id.0, &row.name).detail(granted.concat())).await?;
    Ok(IssuedKey { partner: view::one(app, row).await?, key })
}

pub async fn update(app: &Publishing, member: &Member, id: PartnerId, patch: PartnerPatch) -> Result<Partner> {
    let change = member.begin_change(app).await?;
    let mut row = find_unrevoked(&change, member, id).await?;
    let mut edits = Edits::default();
    edits.show("name", &mut row.name, text::new_name(patch.name)?);
    edits.set("reference", &mut row.reference, patch.reference.as_deref().map(reference).transpose()?);
    if patch.messages_per_minute.is_some_and(|wanted| wanted > row.messages_per_minute) {
        // Each replica forgets its own copy of the debt when it sees the higher rate.
        let debt = meter::Entity::update_many().col_expr(meter::Column::RateDebtUntil, Expr::val(0_i64));
        debt.filter(meter::Column::CallerId.eq(id)).exec(change.db()).await?;
    }
    for (field, stored, wanted) in [
        ("messages_per_minute", &mut row.messages_per_minute, patch.messages_per_minute),
        ("concurrent_tasks", &mut row.concurrent_tasks, patch.concurrent_tasks),
        ("monthly_tokens", &mut row.monthly_tokens, patch.monthly_tokens),
    ] {
        edits.show(&field.replace('_', " "), stored, limit(field, wanted)?);
    }
    edits.show("storage in MiB", &mut row.storage_mib, limit("storage_mib", patch.storage_mib)?);
    let monthly_tasks = patch.monthly_tasks.map(|wanted| limit("monthly_tasks", wanted)).transpose()?;
    edits.show_optional("monthly tasks", &mut row.monthly_tasks, monthly_tasks, i64::to_string);
    edits.set(if row.paused { "resumed" } else { "paused" }, &mut row.paused, patch.paused);
    if let Some(wanted) = patch.expires_at.filter(|wanted| *wanted != row.expires_at) {
        row.expires_at = expiry(wanted)?;
        edits.note(wanted.map_or("never expires".into(), |at| format!("expires at {at}")));
    }
    if let Some(agents) = patch.agents {
        grants::replace(&change, member, id, agents).await?.into_iter().for_each(|edit| edits.note(edit));
    }
    match edits.detail() {
        Some(detail) => save(change, &row, AuditEntry::new("partner.updated", id.0, &row.name).detail(detail)).await?,
        None => drop(change),
    }
    view::one(app, row).await
}

/// Replaces the key's secret half. The public half stays, and with it the partner's conversations and spend.
pub async fn rotate(app: &Publishing, member: &Member, id: PartnerId, rotation: Rotation) -> Result<IssuedKey> {
    let change = member.begin_change(app).await?;
    let mut row = find_unrevoked(&change, member, id).await?;
    let overlap = text::number("overlap_seconds", rotation.overlap_seconds.unwrap_or(0), 0..=LONGEST_OVERLAP_SECONDS)?;
    let issued = Issued::with_public_half(KEY_PREFIX, row.public_half.clone());
    let latest = std::mem::replace(&mut row.secret_hash, issued.secret_hash.clone());
    let earlier = row.old_secret_hash.take().filter(|_| row.old_secret_until > Some(Timestamp::now()));
    let (old_secret, ended) = match (earlier, rotation.keep_earlier) {
        (None, false) => (latest, ""),
        (None, true) => return Err(Error::conflict("The key from before the last rotation has stopped already.")),
        (Some(_), false) => (latest, "; the key before it ended at once"),
        (Some(earlier), true) => (earlier, "; it is the one from before the last rotation, whose key ended at once"),
    };
    row.old_secret_until = (overlap > 0).then(|| Timestamp::now() + Duration::from_secs(overlap.unsigned_abs()));
    row.old_secret_hash = row.old_secret_until.and(Some(old_secret));
    let detail: String =
        row.old_secret_until.map_or("old key ended at once".into(), |at| format!("old key works until {at}"));
    save(change, &row, AuditEntry::new("partner.rotated", id.0, &row.name).detail(detail + ended)).await?;
    Ok(IssuedKey { partner: view::one(app, row).await?, key: issued.reveal().into() })
}

/// For good. The row stays, for the conversations and the spend that name it.
pub async fn revoke(app: &Publishing, member: &Member, id: PartnerId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let row = member.find(change.db(), id).await?;
    if row.revoked_at.is_some() {
        return Ok(());
    }
    let revoked_at = Some(Timestamp::now());
    let row = partner::Model { revoked_at, old_secret_hash: None, old_secret_until: None, ..row };
    save(change, &row, AuditEntry::new("partner.revoked", id.0, &row.name)).await
}

async fn find_unrevoked(change: &Change, member: &Member, id: PartnerId) -> Result<partner::Model> {
    let unrevoked = Some(member.find(change.db(), id).await?).filter(|row| row.revoked_at.is_none());
    unrevoked.ok_or_else(|| Error::conflict("This partner's key is revoked for good. Create a new partner."))
}

async fn save(change: Change, row: &partner::Model, line: AuditEntry) -> Result<()> {
    // The last use is written from outside any change, and may be newer than this row.
    let edited = partner::ActiveModel { last_used_at: NotSet, ..row.clone().into_active_model().reset_all() };
    edited.update(change.db()).await?;
    change.commit(line).await
}

/// It travels in an HTTP header, which can carry nothing but printable ASCII safely.
fn reference(typed: &str) -> Result<Option<String>> {
    let reference = text::paragraphs("reference", typed, LONGEST_REFERENCE)?;
    if !reference.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        let rule = "The reference must be printable ASCII: letters without accents, digits, spaces and punctuation.";
        return Err(Error::invalid("reference", rule));
    }
    Ok(Some(reference).filter(|reference| !reference.is_empty()))
}

fn limit(field: &str, wanted: Option<i64>) -> Result<Option<i64>> {
    wanted.map(|wanted| text::number(field, wanted, 1..=HIGHEST_LIMIT)).transpose()
}

fn expiry(wanted: Option<Timestamp>) -> Result<Option<Timestamp>> {
    match wanted {
        Some(at) if at <= Timestamp::now() => Err(Error::invalid("expires_at", "The expiry must be in the future.")),
        Some(at) if at > LATEST_EXPIRY => Err(Error::invalid("expires_at", "The expiry is after the year 9999.")),
        _ => Ok(wanted),
    }
}
