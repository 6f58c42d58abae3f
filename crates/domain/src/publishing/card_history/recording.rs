//! Noticing that a change moved a card, inside that change.
//!
//! Each card remembers the rows that it was last made from, and a change's audit entries name the rows that it touched.
//! If they name one of those, the card is built again, and kept if its version moved. So no mutation knows about the history,
//! and a change costs only as much as the cards that depend on it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{AgentId, SkillId, Timestamp};
use uuid::Uuid;

use super::storage::{self, NewVersion};
use crate::{
    Error, Result,
    base::PublicUrl,
    catalog::{door::Doors, skills::SkillHead},
    publishing::{Publishing, card_document},
    store::{
        change,
        db::Transaction,
        rows::{agent, attachment, audit, card_source, card_version, installation, skill},
    },
};

const AGENTS_AT_ONCE: usize = 100;
const SOURCES_AT_ONCE: usize = 1_000;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy)]
struct Cause<'a> {
    at: Timestamp,
    actor: &'a str,
    action: &'a str,
    subject: &'a str,
}

pub(crate) async fn record_change(db: &Transaction, entries: &[audit::Model]) -> Result<()> {
    let mut touched = BTreeMap::new();
    for entry in entries {
        let cause = Cause { at: entry.at, actor: &entry.actor, action: &entry.action, subject: &entry.subject };
        touched.extend(ids(db, agents_touched_by(entry)).await?.into_iter().map(|agent| (agent, cause)));
    }
    if touched.is_empty() {
        return Ok(());
    }
    // Until a server has started, no card has an address; its start records them all.
    let Some(origin) = installation::Entity::find().one(db).await?.and_then(|row| row.public_url) else {
        return Ok(());
    };
    record(db, &origin.parse().map_err(Error::internal)?, &touched).await
}

/// A new public URL moves cards without any change, and so may a new release or another `--allow-outbound`.
pub(crate) async fn record_start(app: &Publishing) -> Result<()> {
    use installation::Column::{AllowOutbound, PublicUrl, ServedRelease};
    let origin = app.settings.public_url.to_string();
    let unchanged = installation::Entity::find().filter(PublicUrl.eq(&origin)).filter(ServedRelease.eq(RELEASE));
    let allowed = Vec::from_iter(app.settings.allow_outbound.iter().map(ToString::to_string)).join(",");
    if unchanged.filter(AllowOutbound.eq(&allowed)).one(&app.db.read).await?.is_some() {
        return Ok(());
    }
    let db = change::next_generation(&app.db).await?;
    let store = installation::Entity::update_many().col_expr(PublicUrl, Expr::value(&origin));
    let store = store.col_expr(AllowOutbound, Expr::value(allowed));
    store.col_expr(ServedRelease, Expr::value(RELEASE)).exec(&db).await?;
    let cause = Cause { at: Timestamp::now(), actor: "Doorplate", action: "server.started", subject: &origin };
    let all = ids(&db, agent::Entity::find()).await?.into_iter().map(|agent| (agent, cause)).collect();
    record(&db, &app.settings.public_url, &all).await?;
    Ok(db.commit().await?)
}

fn agents_touched_by(entry: &audit::Model) -> Select<agent::Entity> {
    if entry.subject_id == entry.team_id.0 {
        return agent::Entity::find().filter(agent::Column::TeamId.eq(entry.team_id));
    }
    let dependants = card_source::Entity::find().select_only().column(card_source::Column::AgentId);
    let dependants = dependants.filter(card_source::Column::SourceId.eq(entry.subject_id)).into_query();
    let touched = agent::Column::Id.eq(entry.subject_id).or(agent::Column::Id.in_subquery(dependants));
    agent::Entity::find().filter(touched)
}

async fn ids(db: &Transaction, agents: Select<agent::Entity>) -> Result<Vec<AgentId>> {
    Ok(agents.select_only().column(agent::Column::Id).into_tuple().all(db).await?)
}

async fn record(db: &Transaction, origin: &PublicUrl, causes: &BTreeMap<AgentId, Cause<'_>>) -> Result<()> {
    let touched: Vec<AgentId> = causes.keys().copied().collect();
    for ids in touched.chunks(AGENTS_AT_ONCE) {
        let agents = agent::Entity::find().filter(agent::Column::Id.is_in(ids.iter().copied()));
        let agents = agents.filter(agent::Column::DeletedAt.is_null()).all(db).await?;
        let doors = Doors::of_each(db, &agents).await?;
        let mut skills = skills_by_agent(db, ids).await?;
        let latest = latest_versions(db, ids).await?;

        let (mut versions, mut sources) = (Vec::new(), BTreeSet::new());
        for (agent, door) in agents.iter().zip(&doors) {
            let skills = skills.remove(&agent.id).unwrap_or_default();
            sources.extend(sources_of(agent, &skills).map(|source| (agent.id, source)));
            let document =
                card_document::build(origin, agent, door, card_document::abilities(db, agent, &skills).await?);
            let (number, before) = latest.get(&agent.id).map_or((0, ""), |(number, version)| (*number, version));
            if card_document::version_of(&document) != before {
                let cause = causes[&agent.id];
                let row = card_version::Model {
                    agent_id: agent.id,
                    number: number + 1,
                    version: card_document::version_of(&document).into(),
                    at: cause.at,
                    actor: cause.actor.into(),
                    action: cause.action.into(),
                    subject: cause.subject.into(),
                    skill_ids: String::new(),
                    document: serde_json::to_string(&document).map_err(Error::internal)?,
                    patch: None,
                };
                versions.push(NewVersion { row, skills: skills.iter().map(|skill| skill.id).collect() });
            }
        }
        storage::add(db, versions).await?;
        store_sources(db, ids, sources).await?;
    }
    Ok(())
}

/// Everything besides the agent's own row and its bindings that `card_document::build` and `Doors` look at.
fn sources_of(agent: &agent::Model, skills: &[SkillHead]) -> impl Iterator<Item = Uuid> {
    let door = [Some(agent.owner_id.0), agent.connection_id.map(|id| id.0), agent.counterparty_id.map(|id| id.0)];
    door.into_iter().flatten().chain(skills.iter().map(|skill| skill.id.0))
}

/// In the order of [`SkillHead::attached_to`].
async fn skills_by_agent(db: &Transaction, agents: &[AgentId]) -> Result<HashMap<AgentId, Vec<SkillHead>>> {
    let attached = attachment::Entity::find().filter(attachment::Column::AgentId.is_in(agents.iter().copied()));
    let used = attached.clone().select_only().column(attachment::Column::SkillId).into_query();
    let used = skill::Entity::find().filter(skill::Column::Id.in_subquery(used));
    let heads: Vec<SkillHead> = used.into_partial_model().all(db).await?;
    let heads: HashMap<SkillId, SkillHead> = heads.into_iter().map(|head| (head.id, head)).collect();
    let mut skills: HashMap<_, Vec<_>> = HashMap::new();
    for row in attached.order_by_asc(attachment::Column::SkillId).all(db).await? {
        skills.entry(row.agent_id).or_default().extend(heads.get(&row.skill_id).cloned());
    }
    Ok(skills)
}

async fn latest_versions(db: &Transaction, agents: &[AgentId]) -> Result<HashMap<AgentId, (i64, String)>> {
    let latest = |column: &str| {
        Expr::cust(format!(
            "(SELECT {column} FROM card_versions WHERE agent_id = agents.id ORDER BY number DESC LIMIT 1)"
        ))
    };
    let found = agent::Entity::find().filter(agent::Column::Id.is_in(agents.iter().copied()));
    let found = found.select_only().column(agent::Column::Id).expr(latest("number")).expr(latest("version"));
    let found: Vec<(AgentId, Option<i64>, Option<String>)> = found.into_tuple().all(db).await?;
    Ok(found.into_iter().filter_map(|(agent, number, version)| Some((agent, number.zip(version)?))).collect())
}

async fn store_sources(db: &Transaction, agents: &[AgentId], wanted: BTreeSet<(AgentId, Uuid)>) -> Result<()> {
    let stored = card_source::Entity::find().filter(card_source::Column::AgentId.is_in(agents.iter().copied()));
    let stored: BTreeSet<_> = stored.all(db).await?.iter().map(|row| (row.agent_id, row.source_id)).collect();
    let outdated = Vec::from_iter(stored.difference(&wanted).copied());
    let of_agents = outdated.chunk_by(|a, b| a.0 == b.0).flat_map(|of_agent| of_agent.chunks(SOURCES_AT_ONCE));
    for of_agent in Vec::from_iter(of_agents) {
        let forget = card_source::Entity::delete_many().filter(card_source::Column::AgentId.eq(of_agent[0].0));
        forget.filter(card_source::Column::SourceId.is_in(of_agent.iter().map(|(_, source)| *source))).exec(db).await?;
    }
    let fresh = Vec::from_iter(wanted.difference(&stored).copied());
    for some in fresh.chunks(SOURCES_AT_ONCE) {
        let rows = some.iter().map(|&(agent_id, source_id)| card_source::Model { agent_id, source_id });
        card_source::Entity::insert_many(rows.map(IntoActiveModel::into_active_model))
            .exec_without_returning(db)
            .await?;
    }
    Ok(())
}
