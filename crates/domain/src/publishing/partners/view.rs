//! Reading partners.

use std::collections::{HashMap, HashSet};

use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait};
use types::{
    AgentId, Page, PageQuery, PartnerId, Timestamp,
    agents::DoorState,
    channels::Channel,
    partner_page::OwnKey,
    partners::{Partner, PartnerFilter, PartnerStatus},
};

use super::grants;
use crate::{
    Result,
    base::paging,
    catalog::door::Doors,
    people::Member,
    publishing::Publishing,
    store::{
        last_used::Used,
        rows::{agent, grant, partner, partner::Column, partner_invitation},
    },
};

/// A revoked partner can still be read, since conversations and spend name it.
pub async fn read(app: &Publishing, member: &Member, id: PartnerId) -> Result<Partner> {
    one(app, member.find(&app.db.read, id).await?).await
}

pub async fn list(
    app: &Publishing,
    member: &Member,
    filter: &PartnerFilter,
    page: &PageQuery,
) -> Result<Page<Partner>> {
    let rows = member
        .rows::<partner::Entity>()
        .filter(paging::matching(page, &[Column::Name, Column::Reference, Column::PublicHalf])?)
        .filter(having(filter.status))
        .apply_if(filter.agent, |rows, agent| {
            let granted = grant::Entity::find().filter(grant::Column::AgentId.eq(agent));
            rows.filter(Column::Id.in_subquery(granted.select_only().column(grant::Column::PartnerId).into_query()))
        });
    let Page { items, next_cursor } = paging::newest_first(&app.db.read, rows, Column::Id, page).await?;
    Ok(Page { items: many(app, items).await?, next_cursor })
}

/// Those of the partner's agents that answer on MCP.
pub async fn agents_on_mcp(app: &Publishing, member: &Member, partner: &Partner) -> Result<HashSet<AgentId>> {
    let granted = member.rows::<agent::Entity>().filter(agent::Column::Id.is_in(partner.agents.iter().copied()));
    let agents = granted.all(&app.db.read).await?;
    let doors = Doors::of_each(&app.db.read, &agents).await?;
    let open = agents.iter().zip(doors).filter(|(_, doors)| doors.state(Channel::Mcp) == DoorState::Open);
    Ok(open.map(|(agent, _)| agent.id).collect())
}

/// [`status`], as a query.
pub(crate) fn having(status: Option<PartnerStatus>) -> Condition {
    let now = Timestamp::now();
    let unrevoked = Condition::all().add(Column::RevokedAt.is_null());
    let unexpired = Condition::any().add(Column::ExpiresAt.is_null()).add(Column::ExpiresAt.gt(now));
    match status {
        None => unrevoked,
        Some(PartnerStatus::Revoked) => unrevoked.not(),
        Some(PartnerStatus::Expired) => unrevoked.add(Column::ExpiresAt.lte(now)),
        Some(PartnerStatus::Paused) => unrevoked.add(unexpired).add(Column::Paused.eq(true)),
        Some(PartnerStatus::Active) => unrevoked.add(unexpired).add(Column::Paused.eq(false)),
    }
}

fn status(row: &partner::Model, now: Timestamp) -> PartnerStatus {
    match row {
        _ if row.revoked_at.is_some() => PartnerStatus::Revoked,
        _ if row.expires_at.is_some_and(|at| at <= now) => PartnerStatus::Expired,
        _ if row.paused => PartnerStatus::Paused,
        _ => PartnerStatus::Active,
    }
}

pub(super) async fn one(app: &Publishing, row: partner::Model) -> Result<Partner> {
    Ok(many(app, vec![row]).await?.swap_remove(0))
}

async fn many(app: &Publishing, rows: Vec<partner::Model>) -> Result<Vec<Partner>> {
    let mut granted = grants::of(&app.db.read, rows.iter().map(|row| row.id).collect()).await?;
    let now = Timestamp::now();
    let invitations = partner_invitation::Entity::find()
        .filter(partner_invitation::Column::PartnerId.is_in(rows.iter().map(|row| row.id)))
        .filter(partner_invitation::Column::ExpiresAt.gt(now));
    let invited_until: HashMap<_, _> =
        invitations.all(&app.db.read).await?.into_iter().map(|row| (row.partner_id, row.expires_at)).collect();
    let views = rows.into_iter().map(|row| {
        let (agents, agent_names) = granted.remove(&row.id).unwrap_or_default().into_iter().unzip();
        let key = own_key(&row);
        Ok(Partner {
            id: row.id,
            has_key: row.has_key(),
            invitation_expires_at: invited_until.get(&row.id).copied(),
            status: status(&row, now),
            slug: row.slug,
            name: row.name,
            reference: row.reference,
            public_half: row.public_half,
            agents,
            agent_names,
            messages_per_minute: row.messages_per_minute,
            concurrent_tasks: row.concurrent_tasks,
            monthly_tokens: row.monthly_tokens,
            monthly_tasks: row.monthly_tasks,
            storage_mib: row.storage_mib,
            allowed_networks: row.allowed_networks.parse()?,
            push_origins: row.push_origins.parse()?,
            paused: row.paused,
            key_mark: key.mark,
            expires_at: row.expires_at,
            old_key_until: key.old_key_until,
            created_at: row.created_at,
            last_used_at: app.last_used.latest(Used::Partner(row.id), row.last_used_at),
            revoked_at: row.revoked_at,
        })
    });
    views.collect()
}

pub(super) fn own_key(row: &partner::Model) -> OwnKey {
    OwnKey {
        public_half: row.public_half.clone(),
        mark: hex::encode(&row.secret_hash[..4]),
        expires_at: row.expires_at,
        old_key_until: row.old_secret_until.filter(|until| *until > Timestamp::now()),
    }
}
