use std::{cmp::Reverse, collections::HashMap};

use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};
use types::{
    AgentId, SkillId,
    agents::AgentState,
    cards::{CardImpact, Impact},
    channels::Channel,
};

use crate::{
    Result,
    catalog::{door, skills},
    people::Member,
    publishing::{Publishing, card_history, readers},
    store::rows::{agent, attachment, card_reader, card_version, link},
};

/// What detaching the skill from one agent would do, or with no agent, deleting it.
pub async fn impact(app: &Publishing, member: &Member, skill: SkillId, only: Option<AgentId>) -> Result<Impact> {
    let db = &app.db.read;
    skills::head(db, member, skill).await?;
    let mut users = attachment::Entity::find().filter(attachment::Column::SkillId.eq(skill));
    if let Some(agent) = only {
        users = users.filter(attachment::Column::AgentId.eq(member.find(db, agent).await?.id));
    }
    let users = users.select_only().column(attachment::Column::AgentId).into_query();

    let live =
        member.rows::<agent::Entity>().filter(agent::Column::Id.in_subquery(users.clone())).filter(can_be_read());
    let live: Vec<(AgentId, String)> =
        live.select_only().columns([agent::Column::Id, agent::Column::Name]).into_tuple().all(db).await?;

    let with_skill = card_version::Entity::find()
        .select_only()
        .column(card_version::Column::Number)
        .filter(card_version::Column::AgentId.into_expr().equals(card_reader::Column::AgentId.as_column_ref()))
        .filter(card_version::Column::Version.into_expr().equals(card_reader::Column::Version.as_column_ref()))
        .filter(card_history::has_skill(skill));
    let holders = readers::recent()
        .filter(card_reader::Column::AgentId.in_subquery(users))
        .filter(Expr::exists(with_skill.into_query()))
        .select_only()
        .column(card_reader::Column::AgentId)
        .expr(card_reader::Column::Reader.count())
        .group_by(card_reader::Column::AgentId);
    let holders: HashMap<AgentId, i64> = holders.into_tuple().all(db).await?.into_iter().collect();

    let card = |(agent, name)| CardImpact { agent, name, readers: holders.get(&agent).copied().unwrap_or(0) };
    let mut cards: Vec<CardImpact> = live.into_iter().map(card).collect();
    cards.sort_by_key(|card| (Reverse(card.readers), card.agent));
    Ok(Impact { readers: cards.iter().map(|card| card.readers).sum(), cards })
}

/// By a link, by anyone, or by a partner's key.
pub(crate) fn can_be_read() -> Condition {
    let linked = link::Entity::find().select_only().column(link::Column::AgentId);
    let linked = linked.filter(link::Column::RevokedAt.is_null()).into_query();
    let some_way = Condition::any()
        .add(agent::Column::Id.in_subquery(linked))
        .add(agent::Column::CardPublic.eq(true))
        .add(door::is_published(Some(Channel::A2a)));
    Condition::all().add(agent::Column::State.eq(AgentState::On)).add(some_way)
}
