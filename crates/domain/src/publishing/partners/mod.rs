//! Partners as their team manages them: a name, a key, the agents they may call, and limits.

mod grants;
pub mod invitations;
mod keys;
pub mod own_agents;
mod rows;
pub mod sessions;
mod view;

pub use keys::{own_key, rotate, rotate_own};
use rows::{find_unrevoked, store};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, sea_query::Expr};
use types::{
    PartnerId, Timestamp,
    partners::{
        CreatedPartner, DEFAULT_CONCURRENT_TASKS, DEFAULT_MESSAGES_PER_MINUTE, DEFAULT_MONTHLY_TOKENS,
        DEFAULT_STORAGE_MIB, NewPartner, NewPartnerInvitation, Partner, PartnerPatch,
    },
};
pub(crate) use view::having;
pub use view::{agents_on_mcp, list, read};

use crate::{
    Error, Result,
    base::{addresses, edits::Edits, text},
    catalog::slug,
    people::Member,
    publishing::{Publishing, access::KEY_PREFIX},
    store::{
        change::{AuditEntry, Change},
        json_text::JsonText,
        rows::{meter, partner},
        secrets::Issued,
    },
};

const LONGEST_REFERENCE: usize = 200;
const MOST_NETWORKS: usize = 200;
const MOST_PUSH_ORIGINS: usize = 20;
const HIGHEST_LIMIT: i64 = 1_000_000_000_000;
/// The end of the year 9999, after which RFC 3339 has no way to write a time.
const LATEST_EXPIRY: Timestamp = Timestamp(253_402_300_799_999);

pub async fn create(app: &Publishing, member: &Member, new: NewPartner) -> Result<CreatedPartner> {
    let change = member.begin_change(app).await?;
    require_future(new.expires_at)?;
    let (issued, invite) = (Issued::generate(KEY_PREFIX), new.invite);
    let key = (!invite).then(|| issued.reveal().to_owned());
    let secret_hash = if invite { partner::NO_KEY.into() } else { issued.secret_hash };
    let (row, mut details) = insert(&change, member, new, issued.public_half, secret_hash).await?;
    let mut invitation_url = None;
    if invite {
        let (url, detail) = invitations::store_new(app, &change, &row, &NewPartnerInvitation::default()).await?;
        invitation_url = Some(url);
        details.push(detail);
    }
    change.commit(created(&row, &details)).await?;
    Ok(CreatedPartner { partner: view::one(app, row).await?, key, invitation_url })
}

/// The partner can call nothing until it is invited, or its key is rotated.
pub(super) async fn add_without_key(
    change: &Change,
    member: &Member,
    new: NewPartner,
) -> Result<(partner::Model, AuditEntry)> {
    let public_half = Issued::generate(KEY_PREFIX).public_half;
    let (row, details) = insert(change, member, new, public_half, partner::NO_KEY.into()).await?;
    let entry = created(&row, &details);
    Ok((row, entry))
}

fn created(row: &partner::Model, details: &[String]) -> AuditEntry {
    AuditEntry::new("partner.created", row.id.0, &row.name).detail(details.join("; "))
}

/// Returns the row, and what the audit says of it.
async fn insert(
    change: &Change,
    member: &Member,
    new: NewPartner,
    public_half: String,
    secret_hash: Vec<u8>,
) -> Result<(partner::Model, Vec<String>)> {
    let others = member.rows::<partner::Entity>().filter(having(None));
    let row = partner::Model {
        id: PartnerId::generate(),
        team_id: member.team(),
        slug: slug::choose(change.db(), others, partner::Column::Slug, new.slug.as_deref(), &new.name).await?,
        name: text::name("name", &new.name, text::NAME)?,
        reference: reference(&new.reference.unwrap_or_default())?,
        public_half,
        secret_hash,
        old_secret_hash: None,
        old_secret_until: None,
        messages_per_minute: limit("messages_per_minute", new.messages_per_minute)?
            .unwrap_or(DEFAULT_MESSAGES_PER_MINUTE),
        concurrent_tasks: limit("concurrent_tasks", new.concurrent_tasks)?.unwrap_or(DEFAULT_CONCURRENT_TASKS),
        monthly_tokens: limit("monthly_tokens", new.monthly_tokens)?.unwrap_or(DEFAULT_MONTHLY_TOKENS),
        monthly_tasks: limit("monthly_tasks", new.monthly_tasks)?,
        storage_mib: limit("storage_mib", new.storage_mib)?.unwrap_or(DEFAULT_STORAGE_MIB),
        allowed_networks: JsonText::new(&networks(&new.allowed_networks)?)?,
        push_origins: JsonText::new(&push_origins(&new.push_origins)?)?,
        trusted_push_origins: JsonText::new(&trusted_among(push_origins(&new.push_origins)?, member, None)?)?,
        paused: false,
        expires_at: expiry(new.expires_at)?,
        created_at: Timestamp::now(),
        last_used_at: None,
        revoked_at: None,
    };
    let row = row.into_active_model().insert(change.db()).await?;
    let mut details = grants::replace(change, member, row.id, new.agents).await?;
    for (label, stored) in [("networks", &row.allowed_networks), ("push origins", &row.push_origins)] {
        details.extend(Some(stored.parse()?).filter(|list| !list.is_empty()).map(|list| listed(label, &list)));
    }
    Ok((row, details))
}

pub async fn update(app: &Publishing, member: &Member, id: PartnerId, patch: PartnerPatch) -> Result<Partner> {
    let change = member.begin_change(app).await?;
    let mut row = find_unrevoked(&change, member, id).await?;
    require_future(patch.expires_at.filter(|wanted| *wanted != row.expires_at).flatten())?;
    let entry = edit(&change, member, &mut row, patch).await?;
    change.commit_all(Vec::from_iter(entry)).await?;
    view::one(app, row).await
}

/// Stores the patched partner and returns the entry for the audit, unless the patch changes nothing.
pub(super) async fn edit(
    change: &Change,
    member: &Member,
    row: &mut partner::Model,
    patch: PartnerPatch,
) -> Result<Option<AuditEntry>> {
    let id = row.id;
    if row.obstacle().is_some() {
        // Otherwise resuming a partner, or extending its key, would bring its sign-ins back.
        sessions::end_all(change, id).await?;
    }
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
    if let Some(wanted) = &patch.push_origins {
        row.trusted_push_origins = JsonText::new(&trusted_among(push_origins(wanted)?, member, Some(row))?)?;
    }
    for (label, stored, wanted) in [
        ("networks", &mut row.allowed_networks, patch.allowed_networks.as_deref().map(networks).transpose()?),
        ("push origins", &mut row.push_origins, patch.push_origins.as_deref().map(push_origins).transpose()?),
    ] {
        if let Some(wanted) = wanted {
            edits.set(&listed(label, &wanted), stored, Some(JsonText::new(&wanted)?));
        }
    }
    edits.set(if row.paused { "resumed" } else { "paused" }, &mut row.paused, patch.paused);
    if let Some(wanted) = patch.expires_at.filter(|wanted| *wanted != row.expires_at) {
        row.expires_at = expiry(wanted)?;
        edits.note(wanted.map_or("never expires".into(), |at| format!("expires at {at}")));
    }
    if let Some(agents) = patch.agents {
        grants::replace(change, member, id, agents).await?.into_iter().for_each(|edit| edits.note(edit));
    }
    let Some(detail) = edits.detail() else { return Ok(None) };
    store(change, row).await?;
    Ok(Some(AuditEntry::new("partner.updated", id.0, &row.name).detail(detail)))
}

/// For good. The row stays, for the conversations and the spend that name it.
pub async fn revoke(app: &Publishing, member: &Member, id: PartnerId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let row = member.find(change.db(), id).await?;
    if row.revoked_at.is_some() {
        return Ok(());
    }
    let entry = remove(&change, row).await?;
    change.commit(entry).await
}

pub(super) async fn remove(change: &Change, row: partner::Model) -> Result<AuditEntry> {
    invitations::discard(change, row.id).await?;
    let revoked_at = Some(Timestamp::now());
    let row = partner::Model { revoked_at, old_secret_hash: None, old_secret_until: None, ..row };
    store(change, &row).await?;
    Ok(AuditEntry::new("partner.revoked", row.id.0, &row.name))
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

fn networks(typed: &[String]) -> Result<Vec<String>> {
    addresses::list("allowed_networks", typed, (MOST_NETWORKS, "networks"), addresses::network)
}

fn push_origins(typed: &[String]) -> Result<Vec<String>> {
    addresses::list("push_origins", typed, (MOST_PUSH_ORIGINS, "origins"), addresses::origin)
}

/// An origin is trusted if the operator added it. One that was there before stays as it was, whoever saves the form.
fn trusted_among(mut origins: Vec<String>, member: &Member, before: Option<&partner::Model>) -> Result<Vec<String>> {
    let (saved, trusted) = match before {
        Some(row) => (row.push_origins.parse()?, row.trusted_push_origins.parse()?),
        None => Default::default(),
    };
    origins.retain(|origin| if saved.contains(origin) { trusted.contains(origin) } else { member.is_operator() });
    Ok(origins)
}

/// For the audit.
fn listed(label: &str, entries: &[String]) -> String {
    if entries.is_empty() { format!("{label} removed") } else { format!("{label}: {}", entries.join(" ")) }
}

fn limit(field: &str, wanted: Option<i64>) -> Result<Option<i64>> {
    wanted.map(|wanted| text::number(field, wanted, 1..=HIGHEST_LIMIT)).transpose()
}

/// Not asked of a settings file, which must still apply when one of its partners has expired.
fn require_future(expiry: Option<Timestamp>) -> Result<()> {
    match expiry {
        Some(at) if at <= Timestamp::now() => Err(Error::invalid("expires_at", "The expiry must be in the future.")),
        _ => Ok(()),
    }
}

fn expiry(wanted: Option<Timestamp>) -> Result<Option<Timestamp>> {
    match wanted {
        Some(at) if at > LATEST_EXPIRY => Err(Error::invalid("expires_at", "The expiry is after the year 9999.")),
        _ => Ok(wanted),
    }
}
