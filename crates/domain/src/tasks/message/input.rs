//! What an engine is told at the start of a turn.

use a2a::Role;
use sea_orm::{ColumnTrait, QueryFilter, QuerySelect, Select};
use types::{ConversationId, TaskId, tasks::TaskState};

use super::turn::{Beginning, Turn};
use crate::{
    Claim, Result,
    base::trace::Span,
    engines::{Exchange, Start, Tools, TurnInput, TurnSetting},
    store::{
        rows::{task, task::Column},
        scoped::Scoped,
    },
    tasks::{
        Tasks,
        budget::{Opening, TurnBudget},
        scan,
        storage::threads::{self, MOST_TASKS},
    },
};

pub(super) async fn gather(turn: &Turn, tools: Tools, opening: Opening, span: Span) -> Result<TurnInput> {
    let (app, conversation) = (&turn.app, turn.conversation.id);
    let (id, thread, message, mut setting) = {
        let record = &mut turn.live.progress().record;
        record.files.serve_at(&app.settings.public_url, turn.conversation.agent, record.id);
        let mut latest = record.history.iter().rev().cloned();
        let mut message = latest.next().unwrap_or_default();
        record.files.put_into(&mut message.parts);
        let setting = TurnSetting {
            start: match turn.beginning {
                Beginning::NewTask { .. } => Start::NewTask,
                Beginning::Reply { .. } => {
                    Start::Reply(latest.next().filter(|asked| asked.role == Role::Agent).map(Box::new))
                }
                Beginning::Adopted { .. } => Start::Adopted,
            },
            began_at: record.updated_at,
            conversation: Some(conversation),
            caller: turn.introduction(),
            extras: turn.extras.clone(),
            has_artifacts: !record.artifacts.is_empty(),
            task_state: record.engine_state.clone(),
            span,
            ..TurnSetting::default()
        };
        (record.id, record.context_id.clone(), message, setting)
    };
    if !matches!(turn.beginning, Beginning::NewTask { is_new_thread: true, .. }) {
        let earlier = || scan::thread(conversation, &thread).filter(Column::Id.lt(id));
        match turn.engine.history_bytes() {
            0 => setting.thread_state = threads::last_engine_state(&app.db, conversation, &thread, id).await?,
            room => setting.history = Box::pin(exchanges(app, turn.live.claim(), earlier(), room)).await?,
        }
    }
    if let Some(caller) = turn.caller.as_ref().filter(|_| turn.engine.uses_tokens()) {
        let (app, conversation, live) = (app.clone(), turn.conversation, turn.live.clone());
        setting.budget = Some(Box::new(TurnBudget { app, conversation, live, limits: caller.limits(), opening }));
    }
    setting.referenced_states = states_of(app, conversation, &message.reference_task_ids).await?;
    Ok(TurnInput { message, tools, setting })
}

/// The engine's states in those of `tasks` that belong to the conversation, in their order.
async fn states_of(app: &Tasks, conversation: ConversationId, tasks: &[String]) -> Result<Vec<String>> {
    let ids: Vec<TaskId> = tasks.iter().filter_map(|id| id.parse().ok()).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let found = task::Entity::owned_by(conversation).filter(Column::Id.is_in(ids.clone())).select_only();
    let found: Vec<(TaskId, Option<String>)> =
        found.columns([Column::Id, Column::EngineState]).into_tuple().all(&app.db.read).await?;
    Ok(ids.iter().filter_map(|id| found.iter().find(|(found, _)| found == id)?.1.clone()).collect())
}

/// The latest completed or stopped exchanges among the `earlier` tasks of a thread, until they fill `room`.
async fn exchanges(app: &Tasks, claim: &Claim, earlier: Select<task::Entity>, room: usize) -> Result<Vec<Exchange>> {
    const TASKS_PER_QUERY: usize = 10;
    let has_ended = Column::State.is_in([TaskState::Completed, TaskState::Canceled]);
    let (mut exchanges, mut bytes, mut seen, mut page) = (Vec::new(), 0, 0, earlier.clone());
    let reading = claim.portion();
    'pages: while seen < MOST_TASKS {
        let most = TASKS_PER_QUERY.min(MOST_TASKS - seen);
        let (mut heads, has_more) = scan::heads(&app.db.read, page, Some(has_ended.clone()), most).await?;
        let Some(last) = heads.last() else { break };
        (seen, page) = (seen + heads.len(), earlier.clone().filter(Column::Id.lt(last.id)));
        heads.retain(|head| head.wanted);
        let make_room = async |bytes| {
            reading.resize(bytes).await;
            Ok(())
        };
        for record in scan::records_with_room(app, &heads, make_room).await? {
            let exchange = record.into_exchange();
            // The engine shortens a long one, to leave room for those before it.
            bytes += (exchange.asked.len() + exchange.answered.len()).min(room / 2 + 1);
            exchanges.push(exchange);
            if bytes > room {
                break 'pages;
            }
        }
        if !has_more {
            break;
        }
    }
    exchanges.reverse();
    Ok(exchanges)
}
