//! How versions are kept: the latest whole, and each earlier one as a [`patch`] of the next.
//!
//! So the oldest can be dropped without touching the others. Versions from before there were patches are whole.

use std::collections::{HashMap, HashSet};

use sea_orm::{
    ColumnTrait, Condition, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use serde_json::Value;
use types::{AgentId, SkillId};

use super::patch;
use crate::{
    Error, Result,
    base::off_the_runtime,
    store::{
        db::Transaction,
        rows::{card_skill, card_version, card_version::Column},
    },
};

const KEPT_VERSIONS: i64 = 1_000;
const KEPT_PATCH_BYTES: i64 = 16 << 20;
const ROWS_AT_ONCE: usize = 1_000;
const PATCH_BYTES: &str = "CAST(coalesce(octet_length(patch), 0) AS bigint)";

pub(super) struct NewVersion {
    pub row: card_version::Model,
    pub skills: HashSet<SkillId>,
}

/// Each version is the next of its card.
pub(super) async fn add(db: &Transaction, versions: Vec<NewVersion>) -> Result<()> {
    if versions.is_empty() {
        return Ok(());
    }
    note_skills(db, &versions).await?;
    let latest: HashMap<AgentId, i64> = versions.iter().map(|new| (new.row.agent_id, new.row.number)).collect();
    let before = latest.iter().map(|(&agent, number)| Column::AgentId.eq(agent).and(Column::Number.eq(number - 1)));
    let before = card_version::Entity::find().filter(before.fold(Condition::any(), Condition::add)).all(db).await?;
    let rows = off_the_runtime(move || with_patches(versions, before)).await?;
    let shrink = OnConflict::columns([Column::AgentId, Column::Number])
        .update_columns([Column::Document, Column::Patch])
        .to_owned();
    let rows = rows.into_iter().map(IntoActiveModel::into_active_model);
    card_version::Entity::insert_many(rows).on_conflict(shrink).exec_without_returning(db).await?;
    drop_oldest(db, &latest).await
}

fn with_patches(versions: Vec<NewVersion>, before: Vec<card_version::Model>) -> Result<Vec<card_version::Model>> {
    let mut before: HashMap<_, _> = before.into_iter().map(|row| (row.agent_id, row)).collect();
    let mut rows = Vec::new();
    for NewVersion { row, .. } in versions {
        if let Some(earlier) = before.remove(&row.agent_id) {
            let patch = Some(patch::make(&row.document, &earlier.document)?);
            rows.push(card_version::Model { document: String::new(), patch, ..earlier });
        }
        rows.push(row);
    }
    Ok(rows)
}

async fn note_skills(db: &Transaction, versions: &[NewVersion]) -> Result<()> {
    use card_skill::Column::{AgentId as Agent, LastNumber, SkillId as Skill};
    let agents = Agent.is_in(versions.iter().map(|new| new.row.agent_id));
    let open = card_skill::Entity::find().filter(agents).filter(LastNumber.is_null());
    let mut had: HashMap<AgentId, HashSet<SkillId>> = HashMap::new();
    for (agent, skill) in open.select_only().columns([Agent, Skill]).into_tuple().all(db).await? {
        had.entry(agent).or_default().insert(skill);
    }
    let mut begun = Vec::new();
    for NewVersion { row, skills } in versions {
        let (agent_id, first_number) = (row.agent_id, row.number);
        let had = had.remove(&agent_id).unwrap_or_default();
        let run = |&skill_id| card_skill::Model { agent_id, skill_id, first_number, last_number: None };
        begun.extend(skills.difference(&had).map(run));
        for gone in Vec::from_iter(had.difference(skills).copied()).chunks(ROWS_AT_ONCE) {
            let runs = Agent.eq(agent_id).and(Skill.is_in(gone.iter().copied())).and(LastNumber.is_null());
            let end = card_skill::Entity::update_many().col_expr(LastNumber, Expr::value(row.number - 1));
            end.filter(runs).exec(db).await?;
        }
    }
    for runs in begun.chunks(ROWS_AT_ONCE) {
        let runs = runs.iter().cloned().map(IntoActiveModel::into_active_model);
        card_skill::Entity::insert_many(runs).exec_without_returning(db).await?;
    }
    Ok(())
}

async fn drop_oldest(db: &Transaction, latest: &HashMap<AgentId, i64>) -> Result<()> {
    let sizes = card_version::Entity::find().filter(Column::AgentId.is_in(latest.keys().copied()));
    let sizes = sizes.select_only().column(Column::AgentId).expr(Column::Number.min());
    let sizes = sizes.expr(Expr::cust(format!("CAST(sum({PATCH_BYTES}) AS bigint)"))).group_by(Column::AgentId);
    let (mut versions, mut runs) = (Condition::any(), Condition::any());
    for (agent, oldest, bytes) in sizes.into_tuple::<(AgentId, i64, i64)>().all(db).await? {
        let mut last_dropped = latest[&agent] - KEPT_VERSIONS;
        if bytes > KEPT_PATCH_BYTES {
            last_dropped = Ord::max(last_dropped, latest_without_room(db, agent).await?);
        }
        if last_dropped >= oldest {
            versions = versions.add(Column::AgentId.eq(agent).and(Column::Number.lte(last_dropped)));
            let has_ended = card_skill::Column::LastNumber.lte(last_dropped);
            runs = runs.add(card_skill::Column::AgentId.eq(agent).and(has_ended));
        }
    }
    if !versions.is_empty() {
        card_version::Entity::delete_many().filter(versions).exec(db).await?;
        card_skill::Entity::delete_many().filter(runs).exec(db).await?;
    }
    Ok(())
}

/// The number of the latest version whose patch is beyond [`KEPT_PATCH_BYTES`], or 0.
async fn latest_without_room(db: &Transaction, agent: AgentId) -> Result<i64> {
    let sizes = super::newest_first(agent).select_only().column(Column::Number).expr(Expr::cust(PATCH_BYTES));
    let mut room = KEPT_PATCH_BYTES;
    let beyond = sizes.into_tuple::<(i64, i64)>().all(db).await?.into_iter().find(|(_, bytes)| {
        room -= bytes;
        room < 0
    });
    Ok(beyond.map_or(0, |(number, _)| number))
}

/// The document of a version that exists. `db` must see one moment.
pub(super) async fn document(db: &Transaction, agent: AgentId, number: i64) -> Result<Value> {
    let since = card_version::Entity::find().filter(Column::AgentId.eq(agent)).filter(Column::Number.gte(number));
    let whole = since.clone().filter(Column::Patch.is_null()).order_by_asc(Column::Number).one(db).await?;
    let whole = whole.ok_or_else(|| Error::internal("a card's latest version is not whole"))?;
    let patches = since.filter(Column::Number.lt(whole.number)).order_by_desc(Column::Number);
    let patches: Vec<String> = patches.select_only().column(Column::Patch).into_tuple().all(db).await?;
    off_the_runtime(move || {
        let text = patches.iter().try_fold(whole.document, |next, patch| patch::apply(&next, patch))?;
        serde_json::from_str(&text).map_err(Error::internal)
    })
    .await
}

/// A condition on rows of `card_versions`.
pub(crate) fn has_skill(skill: SkillId) -> Expr {
    use card_skill::Column::{AgentId as Agent, FirstNumber, LastNumber, SkillId as Skill};
    let number = || Expr::col(Column::Number.as_column_ref());
    let runs = card_skill::Entity::find()
        .select_only()
        .column(FirstNumber)
        .filter(Agent.into_expr().equals(Column::AgentId.as_column_ref()))
        .filter(Skill.eq(skill))
        .filter(FirstNumber.into_expr().lte(number()))
        .filter(LastNumber.is_null().or(LastNumber.into_expr().gte(number())));
    Expr::exists(runs.into_query()).or(Column::SkillIds.contains(skill.to_string()))
}
