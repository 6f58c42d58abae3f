//! A team's library of skills.

mod attached;
pub mod bodies;

use attached::attached_to;
pub(crate) use attached::{SkillHead, attachment_counts};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, IntoActiveModel, QueryFilter,
    QueryTrait,
};
use types::{
    Page, PageQuery, SkillId, TeamId, Timestamp,
    skills::{NewSkill, Skill, SkillFilter, SkillPatch, SkillSummary},
};
use url::Url;

use crate::{
    Error, Result,
    base::{edits::Edits, paging, text},
    catalog::{Catalog, slug},
    people::Member,
    store::{
        change::{AuditEntry, Change},
        rows::{attachment, skill, skill::Column},
        scoped::Scoped,
    },
};

const BODY: usize = 8_000_000;
const PUBLISHED_URL: usize = 2_000;

pub async fn create(app: &Catalog, member: &Member, new: NewSkill) -> Result<Skill> {
    let change = member.begin_change(app).await?;
    let skill = insert(&change, member.team(), new).await?;
    change.commit(AuditEntry::new("skill.created", skill.id.0, &skill.name)).await?;
    view(&app.db.read, skill).await
}

pub(crate) async fn insert(change: &Change, team_id: TeamId, new: NewSkill) -> Result<skill::Model> {
    let others = skill::Entity::owned_by(team_id);
    let slug = slug::choose(change.db(), others, Column::Slug, new.slug.as_deref(), &new.name).await?;
    Ok(new_row(team_id, slug, new)?.into_active_model().insert(change.db()).await?)
}

/// Checks a skill, and stores nothing.
pub(super) fn new_row(team_id: TeamId, slug: String, new: NewSkill) -> Result<skill::Model> {
    let now = Timestamp::now();
    Ok(skill::Model {
        id: SkillId::generate(),
        team_id,
        slug,
        name: text::name("name", &new.name, text::NAME)?,
        description: text::description(&new.description)?,
        deprecated: new.deprecated.unwrap_or(false),
        revision: 1,
        created_at: now,
        updated_at: now,
        body: body(&new.body.unwrap_or_default())?,
        published_url: published_url(&new.published_url.unwrap_or_default())?,
    })
}

pub async fn read(app: &Catalog, member: &Member, id: SkillId) -> Result<Skill> {
    view(&app.db.read, member.find(&app.db.read, id).await?).await
}

/// Loads no bodies.
pub async fn list(
    app: &Catalog,
    member: &Member,
    filter: &SkillFilter,
    page: &PageQuery,
) -> Result<Page<SkillSummary>> {
    let db = &app.db.read;
    for agent in [filter.agent, filter.not_agent].into_iter().flatten() {
        member.find(db, agent).await?;
    }
    let rows = member
        .rows::<skill::Entity>()
        .filter(paging::matching(page, &[Column::Name, Column::Slug, Column::Description])?)
        .apply_if(filter.agent, |rows, agent| rows.filter(Column::Id.in_subquery(attached_to(agent))))
        .apply_if(filter.not_agent, |rows, agent| rows.filter(Column::Id.not_in_subquery(attached_to(agent))))
        .apply_if(filter.deprecated, |rows, deprecated| rows.filter(Column::Deprecated.eq(deprecated)));
    let rows: Vec<Outline> = paging::window(rows, Column::Id, page)?.into_partial_model().all(db).await?;
    let rows = paging::cut(rows, paging::limit(page)?, |last| last.id.to_string());
    let ids = rows.items.iter().map(|row| row.id).collect();
    let agent_counts = attachment_counts(db, attachment::Column::SkillId, ids).await?;
    Ok(rows.map(|row| row.summary(&agent_counts)))
}

pub async fn update(app: &Catalog, member: &Member, id: SkillId, patch: SkillPatch) -> Result<Skill> {
    let change = member.begin_change(app).await?;
    let mut skill = member.find(change.db(), id).await?;
    match edit(&change, &mut skill, patch).await? {
        Some(line) => change.commit(line).await?,
        None => drop(change),
    }
    view(&app.db.read, skill).await
}

/// Stores the patched skill and returns the line for the audit, unless the patch changes nothing.
pub(crate) async fn edit(change: &Change, skill: &mut skill::Model, patch: SkillPatch) -> Result<Option<AuditEntry>> {
    let (mut edits, earlier_body) = (Edits::default(), skill.body.clone());
    edits.show("name", &mut skill.name, text::new_name(patch.name)?);
    edits.set("description", &mut skill.description, patch.description.as_deref().map(text::description).transpose()?);
    edits.set("body", &mut skill.body, patch.body.as_deref().map(body).transpose()?);
    edits.show("deprecated", &mut skill.deprecated, patch.deprecated);
    let url = patch.published_url.as_deref().map(published_url).transpose()?;
    edits.show_optional("published at", &mut skill.published_url, url, String::clone);
    let Some(detail) = edits.detail() else { return Ok(None) };
    if skill.body != earlier_body {
        bodies::keep(change, skill, earlier_body).await?;
    }
    revise(change, skill).await?;
    Ok(Some(AuditEntry::new("skill.updated", skill.id.0, &skill.name).detail(detail)))
}

/// Stores the skill under a new revision.
pub(crate) async fn revise(change: &Change, skill: &mut skill::Model) -> Result<()> {
    skill.revision += 1;
    skill.updated_at = Timestamp::now();
    skill.clone().into_active_model().reset_all().update(change.db()).await?;
    Ok(())
}

/// Every agent that used the skill loses it.
pub async fn delete(app: &Catalog, member: &Member, id: SkillId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let entry = remove(&change, &head(change.db(), member, id).await?).await?;
    change.commit(entry).await
}

pub(crate) async fn remove(change: &Change, skill: &SkillHead) -> Result<AuditEntry> {
    skill::Entity::delete_by_id(skill.id).exec(change.db()).await?;
    Ok(AuditEntry::new("skill.deleted", skill.id.0, &skill.name))
}

pub(crate) async fn head(db: &impl ConnectionTrait, member: &Member, id: SkillId) -> Result<SkillHead> {
    let found = member.rows::<skill::Entity>().filter(Column::Id.eq(id)).into_partial_model().one(db).await?;
    found.ok_or_else(|| Error::not_found("skill"))
}

fn body(typed: &str) -> Result<String> {
    text::paragraphs("body", typed, BODY)
}

/// Partners get it in answers, so it may hold no password.
fn published_url(typed: &str) -> Result<Option<String>> {
    const ADVICE: &str = "Give an address such as https://example.com/help, without a user name, a query or a #.";
    let typed = text::paragraphs("published_url", typed, PUBLISHED_URL)?;
    let is_plain = |url: &Url| {
        let has_more = url.authority().contains('@') || url.query().is_some() || url.fragment().is_some();
        matches!(url.scheme(), "http" | "https") && !has_more
    };
    match Url::parse(&typed).ok().filter(is_plain) {
        None if !typed.is_empty() => Err(Error::invalid("published_url", ADVICE)),
        url => Ok(url.map(String::from)),
    }
}

pub(crate) async fn view(db: &impl ConnectionTrait, row: skill::Model) -> Result<Skill> {
    let skill::Model {
        id,
        slug,
        name,
        description,
        deprecated,
        revision,
        created_at,
        updated_at,
        body,
        published_url,
        ..
    } = row;
    let outline = Outline { id, slug, name, description, deprecated, revision, created_at, updated_at };
    let summary = outline.summary(&attachment_counts(db, attachment::Column::SkillId, vec![id]).await?);
    Ok(Skill { summary, body, published_url })
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "skill::Entity")]
struct Outline {
    id: SkillId,
    slug: String,
    name: String,
    description: String,
    deprecated: bool,
    revision: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl Outline {
    fn summary(self, agent_counts: &std::collections::HashMap<SkillId, i64>) -> SkillSummary {
        let Self { id, slug, name, description, deprecated, revision, created_at, updated_at } = self;
        let agent_count = agent_counts.get(&id).copied().unwrap_or(0);
        SkillSummary { id, slug, name, description, deprecated, revision, agent_count, created_at, updated_at }
    }
}
