//! Reading a team's audit. `change` writes it.

use std::time::Duration;

use sea_orm::{
    ColumnTrait, ConnectionTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, sea_query::Expr,
};
use types::{
    Page, PageQuery, Timestamp, UserId,
    audit::{AuditFilter, AuditLine, Via},
};

use crate::{
    Result,
    base::{paging, text},
    people::{Member, People},
    store::{
        rows::{audit, audit::Column, partner},
        scoped::Scoped,
    },
};

const MOST_FORMER_MEMBERS: u64 = 200;

pub async fn list(app: &People, member: &Member, filter: &AuditFilter, page: &PageQuery) -> Result<Page<AuditLine>> {
    let action = text::paragraphs("action", filter.action.as_deref().unwrap_or_default(), text::NAME)?.to_lowercase();
    let rows = member
        .rows::<audit::Entity>()
        .filter(paging::matching_each_word(page, &[Column::Actor, Column::Action, Column::Subject, Column::Detail])?)
        .apply_if(filter.actor, |rows, actor| rows.filter(Column::ActorId.eq(actor)))
        .apply_if(Some(action).filter(|action| !action.is_empty()), |rows, action| {
            match action.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
                true => rows.filter(Column::Action.starts_with(format!("{action}."))),
                false => rows.filter(Column::Action.eq(action)),
            }
        })
        .apply_if(filter.subject, |rows, subject| rows.filter(Column::SubjectId.eq(subject)))
        .apply_if(filter.via, |rows, via| rows.filter(Column::Via.eq(via)))
        .apply_if(filter.since, |rows, since| rows.filter(Column::At.gte(since)))
        .apply_if(filter.until, |rows, until| rows.filter(Column::At.lt(until)));
    Ok(paging::newest_first(&app.db.read, rows, Column::Id, page).await?.map(|row| {
        let audit::Model { id, at, actor, actor_id, via, action, subject, subject_id, detail, .. } = row;
        AuditLine { id, at, actor, actor_id, via, action, subject, subject_id, detail }
    }))
}

/// Those who have left the team or were removed, the latest first. Their entries stay in the audit.
pub async fn former_members(app: &People, member: &Member) -> Result<Vec<(UserId, String)>> {
    // Spelled out, because SQLite uses a partial index only for its very condition.
    let departures = member.rows::<audit::Entity>().filter(Expr::cust("action IN ('member.left', 'member.removed')"));
    let departures = departures.order_by_desc(Column::Id).limit(MOST_FORMER_MEMBERS).select_only();
    Ok(departures.columns([Column::SubjectId, Column::Subject]).into_tuple().all(&app.db.read).await?)
}

/// How often a partner has itself done `action` within the last `span`.
pub(crate) async fn count_by_partner(
    db: &impl ConnectionTrait,
    partner: &partner::Model,
    action: &str,
    span: Duration,
) -> Result<u64> {
    let own = audit::Entity::owned_by(partner.team_id)
        .filter(Column::SubjectId.eq(partner.id))
        .filter(Column::Via.eq(Via::Partner));
    Ok(own.filter(Column::Action.eq(action)).filter(Column::At.gt(Timestamp::now() - span)).count(db).await?)
}
