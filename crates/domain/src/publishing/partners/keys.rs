//! Replacing a key's secret half. The public half stays, and with it the partner's conversations and spend.

use std::time::Duration;

use sea_orm::{EntityTrait, ModelTrait};
use types::{
    PartnerId, Timestamp,
    partner_page::OwnKey,
    partners::{IssuedKey, Rotation},
};

use super::{
    rows::{find_unrevoked, store},
    sessions::{self, SignedIn},
    view,
};
use crate::{
    Error, ErrorKind, Result,
    base::{text, time::DAY},
    people::{Member, audit},
    publishing::{
        Publishing,
        access::{KEY_PREFIX, KeyHolder},
    },
    store::{
        change::{Actor, AuditEntry, Change},
        rows::{partner, partner_invitation},
        secrets::Issued,
    },
};

pub(super) const LONGEST_OVERLAP_SECONDS: i64 = 365 * 86_400;
const LONGEST_OWN_OVERLAP_SECONDS: i64 = 30 * 86_400;
/// Each is a change of settings and a line of the team's audit.
const OWN_ROTATIONS_A_DAY: u64 = 5;
const ROTATED: &str = "partner.rotated";

/// It withdraws an open invitation, whose use would end the new key.
pub async fn rotate(app: &Publishing, member: &Member, id: PartnerId, rotation: Rotation) -> Result<IssuedKey> {
    let change = member.begin_change(app).await?;
    let mut row = find_unrevoked(&change, member, id).await?;
    let (issued, mut detail) = replace_secret(&mut row, &rotation, LONGEST_OVERLAP_SECONDS)?;
    if let Some(invitation) = partner_invitation::Entity::find_by_id(id).one(change.db()).await? {
        detail.extend((invitation.expires_at > Timestamp::now()).then_some("; invitation withdrawn"));
        invitation.delete(change.db()).await?;
    }
    store(&change, &row).await?;
    change.commit(AuditEntry::new(ROTATED, id.0, &row.name).detail(detail)).await?;
    Ok(IssuedKey { partner: view::one(app, row).await?, key: issued.reveal().into() })
}

/// Returns the new key, and what is known of it. This sign-in goes on, and the partner's others end.
///
/// An open invitation stays, or whoever has stolen a key could keep its owner from being given a new one.
pub async fn rotate_own(app: &Publishing, signed_in: &SignedIn, rotation: Rotation) -> Result<(String, OwnKey)> {
    // What can be refused is refused before the change, whose lock all teams share.
    let known = &signed_in.holder.known.row;
    replace_secret(&mut known.clone(), &rotation, LONGEST_OWN_OVERLAP_SECONDS)?;
    if audit::count_by_partner(&app.db.read, known, ROTATED, DAY).await? >= OWN_ROTATIONS_A_DAY {
        let limit = format!("A key can be rotated here {OWN_ROTATIONS_A_DAY} times in 24 hours. Ask the agent's team.");
        return Err(Error::new(ErrorKind::Throttled, limit));
    }

    let change = Change::begin_as(&app.db, Actor::partner(known)).await?;
    let stored = partner::Entity::find_by_id(known.id).one(change.db()).await?;
    let unchanged = stored.filter(|row| row.secret_hash == known.secret_hash && row.obstacle().is_none());
    let mut row = unchanged.ok_or_else(|| Error::conflict("The key has changed meanwhile. Reload the page."))?;
    // The team may have set the earlier key's end, so the partner cannot put that off.
    let left =
        row.old_secret_until.filter(|_| rotation.keep_earlier).map(|until| until.since(Timestamp::now()).as_secs());
    let overlap_seconds = rotation.overlap_seconds.map(|wanted| wanted.min(left.map_or(wanted, u64::cast_signed)));
    let (issued, detail) =
        replace_secret(&mut row, &Rotation { overlap_seconds, ..rotation }, LONGEST_OWN_OVERLAP_SECONDS)?;
    store(&change, &row).await?;
    sessions::move_to_new_key(&change, signed_in, &row).await?;
    change.commit(AuditEntry::new(ROTATED, row.id.0, &row.name).detail(detail)).await?;
    Ok((issued.reveal().into(), view::own_key(&row)))
}

pub fn own_key(holder: &KeyHolder) -> OwnKey {
    view::own_key(&holder.known.row)
}

/// Returns the new key, and what the audit says of the old one.
pub(super) fn replace_secret(
    row: &mut partner::Model,
    rotation: &Rotation,
    longest_overlap: i64,
) -> Result<(Issued, String)> {
    let overlap = text::number("overlap_seconds", rotation.overlap_seconds.unwrap_or(0), 0..=longest_overlap)?;
    let (issued, had_key) = (Issued::with_public_half(KEY_PREFIX, row.public_half.clone()), row.has_key());
    let latest = std::mem::replace(&mut row.secret_hash, issued.secret_hash.clone());
    if !had_key {
        return Ok((issued, "first key".into()));
    }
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
    Ok((issued, detail + ended))
}
