use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use sea_orm::{
    QueryFilter, QueryOrder,
    sea_query::{Expr, ExprTrait},
};
use types::{ConversationId, TaskId};

use super::view;
use crate::{
    Error, Result,
    people::Member,
    store::{
        rows::{task, task::Column},
        scoped::Scoped,
    },
    tasks,
    tasks::{Tasks, scan},
};

const TASKS_AT_ONCE: usize = 500;

/// The JSON document `{"conversation": …, "tasks": […]}`, thread by thread, in pieces of bounded size.
pub async fn export(
    app: &Tasks,
    member: &Member,
    id: ConversationId,
) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
    let conversation = serde_json::to_string(&super::read(app, member, id).await?).map_err(Error::internal)?;
    let opening = format!("{{\"conversation\":{conversation},\"tasks\":[");
    let app = app.clone();
    let tasks = stream::try_unfold(Place::Start, move |place| next_tasks(app.clone(), id, place));
    Ok(stream::iter([Ok(opening.into())]).chain(tasks))
}

enum Place {
    Start,
    /// A thread and a task of it. Unlike a task's time, neither changes during the export.
    After(String, TaskId),
    End,
}

async fn next_tasks(app: Tasks, conversation: ConversationId, mut place: Place) -> Result<Option<(Bytes, Place)>> {
    let mut tasks = task::Entity::owned_by(conversation).order_by_asc(Column::ContextId).order_by_asc(Column::Id);
    match &place {
        Place::Start => {}
        Place::After(thread, id) => {
            let key = Expr::tuple([Expr::col(Column::ContextId), Expr::col(Column::Id)]);
            tasks = tasks.filter(key.gt(Expr::tuple([thread.as_str().into(), (*id).into()])));
        }
        Place::End => return Ok(None),
    }
    let (heads, has_more) = scan::heads(&app.db.read, tasks, None, TASKS_AT_ONCE).await?;
    let ids: Vec<TaskId> = heads.iter().map(|head| head.id).collect();
    let mut json = Vec::new();
    for record in scan::records(&app.db.read, &ids).await? {
        json.extend_from_slice(if let Place::Start = place { b"\n" } else { b",\n" });
        let task = view::whole(tasks::current(&app, record));
        serde_json::to_writer(&mut json, &task).map_err(Error::internal)?;
        place = Place::After(task.view.thread, task.id);
    }
    if !has_more {
        json.extend_from_slice(b"\n]}\n");
        place = Place::End;
    }
    Ok(Some((json.into(), place)))
}
