//! The questions that an agent declined, and turning one into a passage.

use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};
use types::{
    AgentId, Page, PageQuery, SkillId, Timestamp,
    search::Unanswered,
    skills::{NewSkill, SkillPatch},
};

use super::conversations::indexing;
use crate::{
    Error, Result,
    base::{paging, text},
    catalog::{agents::attachments, skills},
    people::Member,
    store::{
        change::{AuditEntry, Change},
        rows::{
            conversation, task,
            unanswered::{Column, Entity},
        },
    },
    tasks::Tasks,
};

/// The skill that is made for an answer which is given no other.
pub const NEW_SKILL: &str = "Further answers";
const LONGEST_ANSWER: usize = 20_000;

/// Most frequent first.
pub async fn list(app: &Tasks, member: &Member, id: AgentId, page: &PageQuery) -> Result<Page<Unanswered>> {
    member.require_more_than_viewer()?;
    let agent = member.find(&app.db.read, id).await?.id;
    let limit = paging::limit(page)?;
    let cursor = page.cursor.as_deref().filter(|cursor| !cursor.is_empty());
    let skipped = u64::from(cursor.map_or(Ok(0u32), str::parse).map_err(|_| paging::bad_cursor())?);
    let conversations = conversation::Entity::find().filter(conversation::Column::AgentId.eq(agent));
    let conversations = conversations.select_only().column(conversation::Column::Id).into_query();
    indexing::step(app, indexing::waiting().filter(task::Column::ConversationId.in_subquery(conversations))).await?;

    let rows = Entity::find().filter(Column::AgentId.eq(agent)).filter(paging::matching(page, &[Column::Question])?);
    let groups = rows.select_only().column(Column::Digest).group_by(Column::Digest);
    let groups = groups.expr_as(Column::Question.min(), "question").expr_as(Column::TaskId.count(), "times");
    let groups = groups.expr_as(Column::AskedAt.max(), "last_asked_at").order_by_desc(Expr::cust("times"));
    let groups = groups.order_by_desc(Expr::cust("last_asked_at")).order_by_asc(Column::Digest);
    let groups = groups.offset(skipped).limit(limit as u64 + 1).into_tuple::<(String, String, i64, Timestamp)>();
    let items = groups.all(&app.db.read).await?.into_iter();
    let items = items.map(|(id, question, times, last_asked_at)| Unanswered { id, question, times, last_asked_at });
    Ok(paging::cut(items.collect(), limit, |_| (skipped + limit as u64).to_string()))
}

/// Takes the question off the list until it is declined again. Its tasks stay.
pub async fn dismiss(app: &Tasks, member: &Member, id: AgentId, question: &str) -> Result<()> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), id).await?;
    if !remove(&change, agent.id, question).await? {
        return Err(Error::not_found("question"));
    }
    // The audit outlives an erasure, so it does not get the question.
    change.commit(AuditEntry::new("question.dismissed", agent.id.0, &agent.name)).await
}

pub struct NewPassage {
    /// None for a new skill, which is attached to the agent.
    pub skill: Option<SkillId>,
    pub heading: String,
    pub answer: String,
}

/// Adds a passage to the end of a skill's body, and takes the question off the list.
pub async fn answer(app: &Tasks, member: &Member, id: AgentId, question: &str, new: NewPassage) -> Result<()> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), id).await?;
    let heading = text::name("heading", &new.heading, search::LONGEST_QUESTION)?;
    let answer = text::paragraphs("answer", &new.answer, LONGEST_ANSWER)?;
    if answer.is_empty() {
        return Err(Error::invalid("answer", "The answer must not be empty."));
    }
    // A blank line would end the passage, and a caller would get only its first paragraph.
    let lines = Vec::from_iter(answer.lines().filter(|line| !line.trim().is_empty()));
    let passage = format!("## {heading}\n\n{}", lines.join("  \n"));
    remove(&change, agent.id, question).await?;
    let Some(skill) = new.skill else {
        let description = "Answers questions that callers have asked before.".into();
        let new = NewSkill { name: NEW_SKILL.into(), description, body: Some(passage), ..NewSkill::default() };
        let skill = skills::insert(&change, member.team(), new).await?;
        attachments::insert(&change, agent.id, skill.id).await?;
        let attached = AuditEntry::new("skill.attached", agent.id.0, &agent.name).detail(&skill.name);
        change.record(member.team(), AuditEntry::new("skill.created", skill.id.0, &skill.name)).await?;
        return change.commit(attached).await;
    };
    let mut skill = member.find(change.db(), skill).await?;
    let patch = SkillPatch { body: Some(format!("{}\n\n{passage}", skill.body)), ..SkillPatch::default() };
    let entry = skills::edit(&change, &mut skill, patch).await?;
    change.commit(entry.ok_or_else(|| Error::internal("a passage left its skill unchanged"))?).await
}

async fn remove(change: &Change, agent: AgentId, question: &str) -> Result<bool> {
    if !question.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(false);
    }
    let rows = Entity::delete_many().filter(Column::AgentId.eq(agent).and(Column::Digest.eq(question)));
    Ok(rows.exec(change.db()).await?.rows_affected > 0)
}
