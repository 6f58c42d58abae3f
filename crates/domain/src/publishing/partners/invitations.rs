//! A link that gives a partner its key, once. The key is made only then, so the team never sees it.

use std::time::Duration;

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};
use types::{
    PartnerId, Timestamp,
    cabinet::{Address, PartnerPage},
    partner_page::OwnKey,
    partners::{InvitedPartner, NewPartnerInvitation, Rotation},
};

use super::{
    keys::{LONGEST_OVERLAP_SECONDS, replace_secret},
    rows::{find_unrevoked, store},
    sessions, view,
};
use crate::{
    Error, ErrorKind, Result,
    base::{ClientAddress, addresses::Networks, text},
    people::Member,
    publishing::Publishing,
    store::{
        change::{Actor, AuditEntry, Change},
        rows::{
            partner,
            partner_invitation::{Column, Entity, Model},
        },
        secrets::{Credential, Issued},
    },
};

const PREFIX: &str = "dpk";
const DEFAULT_SECONDS: i64 = 7 * 86_400;
const LONGEST_SECONDS: i64 = 30 * 86_400;

/// What the holder of an invitation is told before using it.
pub struct Preview {
    pub expires_at: Timestamp,
    /// How long the partner's present key would go on working. None if it has no key.
    pub overlap: Option<Duration>,
}

pub struct Accepted {
    pub key: String,
    pub own_key: OwnKey,
    /// The secret of a sign-in with that key.
    pub session: String,
}

/// It replaces the partner's earlier invitation. The present key works until this one is used.
pub async fn issue(
    app: &Publishing,
    member: &Member,
    id: PartnerId,
    new: NewPartnerInvitation,
) -> Result<InvitedPartner> {
    let change = member.begin_change(app).await?;
    let row = find_unrevoked(&change, member, id).await?;
    let (invitation_url, detail) = store_new(app, &change, &row, &new).await?;
    change.commit(AuditEntry::new("partner.invited", id.0, &row.name).detail(detail)).await?;
    Ok(InvitedPartner { partner: view::one(app, row).await?, invitation_url })
}

pub async fn withdraw(app: &Publishing, member: &Member, id: PartnerId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let row = member.find(change.db(), id).await?;
    let open = Entity::find_by_id(id).filter(Column::ExpiresAt.gt(Timestamp::now())).one(change.db()).await?;
    open.ok_or_else(|| Error::not_found("open invitation"))?;
    discard(&change, id).await?;
    change.commit(AuditEntry::new("partner.invitation_withdrawn", id.0, &row.name)).await
}

/// Uses nothing up, so a mail scanner may open the link.
pub async fn preview(app: &Publishing, token: &str) -> Result<Preview> {
    let (invitation, partner) = presented(&app.db.read, token).await?;
    let overlap = partner.has_key().then(|| Duration::from_secs(invitation.overlap_seconds.unsigned_abs()));
    Ok(Preview { expires_at: invitation.expires_at, overlap })
}

/// Makes the partner's key, and signs it in.
pub async fn accept(app: &Publishing, from: ClientAddress, token: &str) -> Result<Accepted> {
    let (_, partner) = presented(&app.db.read, token).await?;
    if !Networks::of(&partner.allowed_networks.parse()?)?.allow(from) {
        let rule =
            format!("This partner may not call from your address, {}. Open the link on its own network.", from.0);
        return Err(Error::forbidden(rule));
    }
    let change = Change::begin_as(&app.db, Actor::partner(&partner)).await?;
    // Again, so that of two who race for it only one gets a key.
    let (invitation, mut row) = presented(change.db(), token).await?;
    let rotation = Rotation { overlap_seconds: Some(invitation.overlap_seconds), keep_earlier: false };
    let (issued, detail) = replace_secret(&mut row, &rotation, LONGEST_OVERLAP_SECONDS)?;
    discard(&change, row.id).await?;
    store(&change, &row).await?;
    let session = sessions::insert(change.db(), &row).await?;
    let entry = AuditEntry::new("partner.invitation_used", row.id.0, &row.name);
    change.commit(entry.detail(format!("from {}; {detail}", from.0))).await?;
    Ok(Accepted { key: issued.reveal().into(), own_key: view::own_key(&row), session })
}

/// Returns the link, and what the audit says of it.
pub(super) async fn store_new(
    app: &Publishing,
    change: &Change,
    partner: &partner::Model,
    new: &NewPartnerInvitation,
) -> Result<(String, String)> {
    let seconds =
        text::number("expires_in_seconds", new.expires_in_seconds.unwrap_or(DEFAULT_SECONDS), 1..=LONGEST_SECONDS)?;
    let overlap_seconds =
        text::number("overlap_seconds", new.overlap_seconds.unwrap_or(0), 0..=LONGEST_OVERLAP_SECONDS)?;
    let (issued, expires_at) =
        (Issued::generate(PREFIX), Timestamp::now() + Duration::from_secs(seconds.unsigned_abs()));
    // In the query, which no access log of ours records.
    let url =
        format!("{}{}?token={}", app.settings.public_url, Address::Partner(PartnerPage::Invitation), issued.reveal());
    let (public_half, secret_hash) = (issued.public_half, issued.secret_hash);
    let row = Model { partner_id: partner.id, public_half, secret_hash, overlap_seconds, expires_at };
    discard(change, partner.id).await?;
    Entity::insert(row.into_active_model()).exec_without_returning(change.db()).await?;
    Ok((url, format!("invited until {expires_at}")))
}

pub(super) async fn discard(change: &Change, partner: PartnerId) -> Result<()> {
    Entity::delete_by_id(partner).exec(change.db()).await?;
    Ok(())
}

async fn presented(db: &impl ConnectionTrait, token: &str) -> Result<(Model, partner::Model)> {
    let refusal = || {
        Error::new(ErrorKind::NotFound, "This invitation is used, expired or withdrawn. Ask its sender for a new one.")
    };
    let credential = Credential::parse(PREFIX, token.trim()).ok_or_else(refusal)?;
    let open = Entity::find().filter(Column::ExpiresAt.gt(Timestamp::now()));
    let found = open.filter(Column::PublicHalf.eq(credential.public_half)).one(db).await?;
    let invitation = found.filter(|row| credential.secret_hash.matches(&row.secret_hash)).ok_or_else(refusal)?;
    let partner = partner::Entity::find_by_id(invitation.partner_id).one(db).await?;
    Ok((invitation, partner.filter(|partner| partner.obstacle().is_none()).ok_or_else(refusal)?))
}
