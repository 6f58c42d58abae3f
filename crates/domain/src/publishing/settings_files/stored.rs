//! A team's rows, each with the file that says the same.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{AgentId, ConnectionId, CounterpartyId, agents::Engine, channels::Channel};

use super::format::{
    A2aFile, AgentFile, ChannelsFile, EngineFile, McpFile, ModelFile, PartnerFile, UpstreamFile, WebsiteFile,
};
use crate::{
    Result,
    catalog::{
        agents::{engine, task_price},
        door::Doors,
        skills::SkillHead,
    },
    people::Member,
    publishing::partners::having,
    store::rows::{agent, attachment, connection, counterparty, grant, partner, skill},
};

/// Each under its slug.
pub(super) struct Team {
    pub agents: BTreeMap<String, StoredAgent>,
    pub partners: BTreeMap<String, StoredPartner>,
    pub skills: BTreeMap<String, SkillHead>,
    pub connections: HashMap<ConnectionId, String>,
    pub counterparties: HashMap<CounterpartyId, String>,
}

pub(super) struct StoredAgent {
    pub row: agent::Model,
    pub doors: Doors,
    pub file: AgentFile,
}

pub(super) struct StoredPartner {
    pub row: partner::Model,
    pub file: PartnerFile,
}

pub(super) async fn library(db: &impl ConnectionTrait, member: &Member) -> Result<BTreeMap<String, SkillHead>> {
    let heads: Vec<SkillHead> = member.rows::<skill::Entity>().into_partial_model().all(db).await?;
    Ok(heads.into_iter().map(|head| (head.slug.clone(), head)).collect())
}

impl Team {
    pub async fn read(db: &impl ConnectionTrait, member: &Member) -> Result<Self> {
        let connections = member.rows::<connection::Entity>().select_only();
        let connections = connections.columns([connection::Column::Id, connection::Column::Name]);
        let counterparties = member.rows::<counterparty::Entity>().select_only();
        let counterparties = counterparties.columns([counterparty::Column::Id, counterparty::Column::Name]);
        let mut team = Self {
            agents: BTreeMap::new(),
            partners: BTreeMap::new(),
            skills: library(db, member).await?,
            connections: connections.into_tuple::<(ConnectionId, String)>().all(db).await?.into_iter().collect(),
            counterparties: counterparties
                .into_tuple::<(CounterpartyId, String)>()
                .all(db)
                .await?
                .into_iter()
                .collect(),
        };
        team.read_agents(db, member).await?;
        team.read_partners(db, member).await?;
        Ok(team)
    }

    async fn read_agents(&mut self, db: &impl ConnectionTrait, member: &Member) -> Result<()> {
        let slugs: HashMap<_, _> = self.skills.values().map(|head| (head.id, &head.slug)).collect();
        let attachments = attachment::Entity::find().filter(attachment::Column::AgentId.in_subquery(agent_ids(member)));
        let mut skills = HashMap::<AgentId, BTreeSet<String>>::new();
        for row in attachments.all(db).await? {
            skills.entry(row.agent_id).or_default().extend(slugs.get(&row.skill_id).copied().cloned());
        }
        let rows = member.rows::<agent::Entity>().order_by_asc(agent::Column::Id).all(db).await?;
        let doors = Doors::of_each(db, &rows).await?;
        for (row, doors) in rows.into_iter().zip(doors) {
            let file = AgentFile {
                name: row.name.clone(),
                renamed_from: None,
                description: row.description.clone(),
                instructions: row.instructions.clone(),
                state: row.state,
                card_public: row.card_public,
                task_price: row.task_price.map(task_price::in_dollars),
                engine: self.engine_file(engine::chosen(&row)?),
                skills: skills.remove(&row.id).unwrap_or_default(),
                channels: channels_file(&doors)?,
            };
            self.agents.insert(row.slug.clone(), StoredAgent { row, doors, file });
        }
        Ok(())
    }

    fn engine_file(&self, engine: Engine) -> EngineFile {
        match engine {
            Engine::Lookup => EngineFile::Lookup,
            Engine::Model { connection, model, effort, files } => EngineFile::Model(ModelFile {
                connection: self.connections.get(&connection).cloned().unwrap_or_default(),
                model,
                effort,
                files,
            }),
            Engine::Upstream { counterparty, options } => EngineFile::Upstream(UpstreamFile::new(
                self.counterparties.get(&counterparty).cloned().unwrap_or_default(),
                options,
            )),
        }
    }

    async fn read_partners(&mut self, db: &impl ConnectionTrait, member: &Member) -> Result<()> {
        let slugs: HashMap<_, _> = self.agents.iter().map(|(slug, agent)| (agent.row.id, slug)).collect();
        let mut agents = HashMap::<_, BTreeSet<String>>::new();
        for row in grant::Entity::find().filter(grant::Column::AgentId.in_subquery(agent_ids(member))).all(db).await? {
            agents.entry(row.partner_id).or_default().extend(slugs.get(&row.agent_id).copied().cloned());
        }
        for row in member.rows::<partner::Entity>().filter(having(None)).all(db).await? {
            let file = PartnerFile {
                name: row.name.clone(),
                renamed_from: None,
                reference: row.reference.clone(),
                agents: agents.remove(&row.id).unwrap_or_default(),
                paused: row.paused,
                expires_at: row.expires_at,
                messages_per_minute: row.messages_per_minute,
                concurrent_tasks: row.concurrent_tasks,
                monthly_tokens: row.monthly_tokens,
                monthly_tasks: row.monthly_tasks,
                storage_mib: row.storage_mib,
                allowed_networks: row.allowed_networks.parse()?,
                push_origins: row.push_origins.parse()?,
            };
            self.partners.insert(row.slug.clone(), StoredPartner { row, file });
        }
        Ok(())
    }
}

fn agent_ids(member: &Member) -> sea_orm::sea_query::SelectStatement {
    member.rows::<agent::Entity>().select_only().column(agent::Column::Id).into_query()
}

fn channels_file(doors: &Doors) -> Result<ChannelsFile> {
    let [a2a, mcp, website] = [Channel::A2a, Channel::Mcp, Channel::Website].map(|channel| doors.binding(channel));
    Ok(ChannelsFile {
        a2a: a2a.map(|row| A2aFile { visibility: row.visibility, oauth: row.oauth, push: row.push }),
        mcp: mcp.map(|row| McpFile { visibility: row.visibility, oauth: row.oauth }),
        website: match website {
            Some(row) => Some(WebsiteFile::new(row.visibility, row.website()?.unwrap_or_default())),
            None => None,
        },
    })
}
