//! Picks out the partners' and visitors' tasks that their agents declined, as they are indexed.

use sea_orm::{ConnectionTrait, EntityTrait, IntoActiveModel, sea_query::OnConflict};
use search::LONGEST_QUESTION;
use sha2::{Digest, Sha256};

use crate::{
    Result,
    store::rows::{conversation, unanswered},
    tasks::TaskRecord,
};

/// A search leaves them out, but they make another question of the same words.
const TELLING: [&str; 6] = ["when", "where", "why", "who", "no", "not"];

/// A member's chat is left out, because other members may not read it.
pub(super) fn row(conversation: &conversation::Model, task: &TaskRecord) -> Option<unanswered::Model> {
    if !conversation.kind.is_external() || task.metadata.as_ref()?.view().get("answered")? != a2a::View::FALSE {
        return None;
    }
    let asked = task.asked();
    let asked = search::asked_in(&asked).filter(|_| asked.len() > LONGEST_QUESTION).unwrap_or(&asked);
    let start = &asked[..asked.floor_char_boundary(LONGEST_QUESTION)];
    let question = Vec::from_iter(start.split_whitespace()).join(" ");
    let (mut terms, lower_case) = (search::terms(&question), question.to_lowercase());
    if !terms.is_empty() {
        terms.extend(
            lower_case.split(|c: char| !c.is_alphabetic()).filter(|word| TELLING.contains(word)).map(Into::into),
        );
    }
    let words = if terms.is_empty() { lower_case } else { Vec::from_iter(terms).join(" ") };
    let digest = hex::encode(&Sha256::new_with_prefix(conversation.agent_id.0).chain_update(words).finalize()[..8]);
    let (task_id, agent_id, asked_at) = (task.id, conversation.agent_id, task.created_at);
    (!question.is_empty()).then_some(unanswered::Model { task_id, agent_id, digest, asked_at, question })
}

pub(super) async fn store(db: &impl ConnectionTrait, rows: Vec<unanswered::Model>) -> Result<()> {
    if !rows.is_empty() {
        let insert = unanswered::Entity::insert_many(rows.into_iter().map(IntoActiveModel::into_active_model));
        insert.on_conflict(OnConflict::new().do_nothing().to_owned()).exec_without_returning(db).await?;
    }
    Ok(())
}
