//! Reading agents.

use std::collections::HashMap;

use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{
    AgentId, Page, PageQuery,
    agents::{Agent, AgentFilter, AgentState},
    channels::Channel,
};

use super::{engine, task_price};
use crate::{
    Result,
    base::paging,
    catalog::{Catalog, door, indexes::embedding, skills},
    people::{Member, accounts},
    store::rows::{agent, agent::Column, attachment},
};

pub async fn read(app: &Catalog, member: &Member, id: AgentId) -> Result<Agent> {
    one(app, member.find(&app.db.read, id).await?).await
}

/// Those of `ids` that are the team's, oldest first.
pub async fn read_many(app: &Catalog, member: &Member, ids: &[AgentId]) -> Result<Vec<Agent>> {
    let rows = member.rows::<agent::Entity>().filter(Column::Id.is_in(ids.iter().copied())).order_by_asc(Column::Id);
    many(app, rows.all(&app.db.read).await?).await
}

pub async fn list(app: &Catalog, member: &Member, filter: &AgentFilter, page: &PageQuery) -> Result<Page<Agent>> {
    let rows = member
        .rows::<agent::Entity>()
        .filter(paging::matching(page, &[Column::Name, Column::Description])?)
        .apply_if(filter.state, |rows, state| rows.filter(Column::State.eq(state)))
        .apply_if(filter.archived, |rows, archived| match archived {
            true => rows.filter(Column::State.eq(AgentState::Archived)),
            false => rows.filter(Column::State.ne(AgentState::Archived)),
        })
        .apply_if(filter.published, |rows, published| match published {
            true => rows.filter(door::is_published(Some(Channel::A2a))),
            false => rows.filter(sea_orm::ExprTrait::not(door::is_published(Some(Channel::A2a)))),
        })
        .apply_if(filter.owner, |rows, owner| rows.filter(Column::OwnerId.eq(owner)))
        .apply_if(filter.skill, |rows, skill| {
            let users = attachment::Entity::find().filter(attachment::Column::SkillId.eq(skill));
            rows.filter(Column::Id.in_subquery(users.select_only().column(attachment::Column::AgentId).into_query()))
        });
    let Page { items, next_cursor } = paging::newest_first(&app.db.read, rows, Column::Id, page).await?;
    Ok(Page { items: many(app, items).await?, next_cursor })
}

pub(super) async fn one(app: &Catalog, row: agent::Model) -> Result<Agent> {
    Ok(many(app, vec![row]).await?.swap_remove(0))
}

async fn many(app: &Catalog, rows: Vec<agent::Model>) -> Result<Vec<Agent>> {
    let db = &app.db.read;
    let doors = door::Doors::of_each(db, &rows).await?;
    let emails = accounts::emails(db, rows.iter().map(|row| row.owner_id)).await?;
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    let indexing = embedding::agents_waiting(app, &ids).await?;
    let skill_counts: HashMap<AgentId, i64> = skills::attachment_counts(db, attachment::Column::AgentId, ids).await?;
    let views = rows.into_iter().zip(doors).map(|(row, doors)| {
        Ok(Agent {
            id: row.id,
            engine: engine::chosen(&row)?,
            binding: doors.binding(Channel::A2a).map(|binding| door::binding_view(&app.settings.public_url, binding)),
            slug: row.slug,
            name: row.name,
            description: row.description,
            instructions: row.instructions,
            state: row.state,
            owner: row.owner_id,
            owner_email: emails.get(&row.owner_id).cloned().unwrap_or_default(),
            door: doors.state(Channel::A2a),
            channels: Channel::iter().filter(|channel| doors.binding(*channel).is_some()).collect(),
            card_public: row.card_public,
            task_price: row.task_price.map(task_price::in_dollars),
            skill_count: skill_counts.get(&row.id).copied().unwrap_or(0),
            indexing: indexing.contains(&row.id),
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    });
    views.collect()
}
