//! Reading partners.

use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait};
use types::{
    Page, PageQuery, PartnerId, Timestamp,
    partners::{Partner, PartnerFilter, PartnerStatus},
};

use super::grants;
use crate::{
    Result,
    base::paging,
    people::Member,
    publishing::Publishing,
    store::{
        last_used::Used,
        rows::{grant, partner, partner::Column},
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
    let views = rows.into_iter().map(|row| {
        let (agents, agent_names) = granted.remove(&row.id).unwrap_or_default().into_iter().unzip();
        Partner {
            id: row.id,
            status: status(&row, now),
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
            paused: row.paused,
            key_mark: hex::encode(&row.secret_hash[..4]),
            expires_at: row.expires_at,
            old_key_until: row.old_secret_until.filter(|until| *until > now),
            created_at: row.created_at,
            last_used_at: app.last_used.latest(Used::Partner(row.id), row.last_used_at),
            revoked_at: row.revoked_at,
        }
    });
    Ok(views.collect())
}
