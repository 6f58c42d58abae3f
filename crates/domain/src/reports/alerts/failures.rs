//! Runs of failures: an agent's tasks for outside callers that failed with no answer between them.

use std::time::Duration;

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    AgentId, TeamId, Timestamp,
    tasks::{ConversationKind, TaskState},
};

use crate::{
    Result,
    base::time::DAY,
    store::{
        rows::{agent, conversation, task, task::Column},
        scoped::Scoped,
    },
    tasks::scan,
};

pub(super) const RUN: u64 = 5;
/// How far back a check looks for what has happened since the one before.
const LATELY: Duration = Duration::from_secs(3_600);
/// A rejection and a question show as well as an answer does that the engine works.
const ANSWERED: [TaskState; 3] = [TaskState::Completed, TaskState::InputRequired, TaskState::Rejected];

/// The agents that are in a run, with their names. A run that was `raised` lasts until the agent answers again.
pub(super) async fn runs(
    db: &impl ConnectionTrait,
    team: TeamId,
    raised: &[(AgentId, Timestamp)],
) -> Result<Vec<(AgentId, String)>> {
    let now = Timestamp::now();
    let failed = || scan::in_state(TaskState::Failed);
    let troubled = having_task(team, failed().and(Column::UpdatedAt.gt(now - LATELY)));
    let troubled = agent::Column::Id.in_subquery(troubled.column(conversation::Column::AgentId).into_query());
    let agents = agent::Entity::owned_by(team).select_only().columns([agent::Column::Id, agent::Column::Name]);
    let agents = agents.filter(troubled.or(agent::Column::Id.is_in(raised.iter().map(|(agent, _)| *agent))));

    let mut runs = Vec::new();
    for (agent, name) in agents.into_tuple::<(AgentId, String)>().all(db).await? {
        let began = match raised.iter().find(|(known, _)| *known == agent) {
            Some((_, at)) => Some(Ord::max(*at, now - LATELY)),
            None => {
                let own = external(team).filter(conversation::Column::AgentId.eq(agent));
                let own = Column::ConversationId.in_subquery(own.column(conversation::Column::Id).into_query());
                let latest = task::Entity::find().filter(own).filter(failed()).filter(Column::UpdatedAt.gt(now - DAY));
                let latest = latest.select_only().column(Column::UpdatedAt).order_by_desc(Column::UpdatedAt);
                latest.offset(RUN - 1).into_tuple::<Timestamp>().one(db).await?
            }
        };
        let Some(began) = began else { continue };
        let answering = having_task(team, Column::State.is_in(ANSWERED).and(Column::UpdatedAt.gt(began)));
        let answering = answering.filter(conversation::Column::AgentId.eq(agent)).column(conversation::Column::AgentId);
        if answering.into_tuple::<AgentId>().one(db).await?.is_none() {
            runs.push((agent, name));
        }
    }
    Ok(runs)
}

/// With no column chosen yet.
fn external(team: TeamId) -> Select<conversation::Entity> {
    conversation::Entity::owned_by(team)
        .filter(conversation::Column::Kind.is_in(ConversationKind::EXTERNAL))
        .select_only()
}

fn having_task(team: TeamId, wanted: Expr) -> Select<conversation::Entity> {
    let its_own = Column::ConversationId.into_expr().equals(conversation::Column::Id.as_column_ref());
    let tasks = task::Entity::find().filter(its_own).filter(wanted).select_only().column(Column::Id);
    external(team).filter(Expr::exists(tasks.into_query()))
}
