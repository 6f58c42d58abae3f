//! Reading which skills an agent uses.

use std::{collections::HashMap, hash::Hash};

use sea_orm::{
    ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    TryGetable, Value, sea_query::SelectStatement,
};
use types::{AgentId, SkillId};

use crate::{
    Result,
    store::rows::{attachment, skill},
};

/// A skill without its body.
#[derive(Clone, Debug, PartialEq, DerivePartialModel)]
#[sea_orm(entity = "skill::Entity")]
pub(crate) struct SkillHead {
    pub id: SkillId,
    pub slug: String,
    pub name: String,
    pub description: String,
    pub deprecated: bool,
    pub revision: i64,
}

impl SkillHead {
    /// In the order of their creation, so that detaching and attaching again leaves the card as it was.
    pub async fn attached_to(db: &impl ConnectionTrait, agent: AgentId) -> Result<Vec<Self>> {
        let skills = skill::Entity::find().filter(skill::Column::Id.in_subquery(attached_to(agent)));
        Ok(skills.order_by_asc(skill::Column::Id).into_partial_model().all(db).await?)
    }
}

/// The ids of the agent's skills.
pub(super) fn attached_to(agent: AgentId) -> SelectStatement {
    let of_agent = attachment::Entity::find().filter(attachment::Column::AgentId.eq(agent));
    of_agent.select_only().column(attachment::Column::SkillId).into_query()
}

/// How many attachments each of `ids` has. `side` says whether they are agents or skills.
pub(crate) async fn attachment_counts<Id>(
    db: &impl ConnectionTrait,
    side: attachment::Column,
    ids: Vec<Id>,
) -> Result<HashMap<Id, i64>>
where
    Id: Into<Value> + TryGetable + Eq + Hash,
{
    let rows = attachment::Entity::find().filter(side.is_in(ids)).group_by(side);
    let counts = rows.select_only().column(side).column_as(side.count(), "attachments");
    Ok(counts.into_tuple::<(Id, i64)>().all(db).await?.into_iter().collect())
}
