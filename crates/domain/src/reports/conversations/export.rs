use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use sea_orm::{
    QueryFilter, QueryOrder,
    sea_query::{Expr, ExprTrait},
};
use serde::Serialize;
use types::{ConversationId, FileId, TaskId, conversations::Task};

use super::view;
use crate::{
    Claim, Error, ErrorKind, Result,
    people::Member,
    store::{
        rows::{task, task::Column},
        scoped::Scoped,
    },
    tasks,
    tasks::{TaskRecord, Tasks, scan},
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
    let (app, member) = (app.clone(), member.clone());
    let tasks = stream::try_unfold(Place::Start, move |place| next_tasks(app.clone(), member.claim(&app), id, place));
    Ok(stream::iter([Ok(opening.into())]).chain(tasks))
}

#[derive(Serialize)]
struct Exported {
    #[serde(flatten)]
    task: Task,
    /// The bytes of its files in base64, by their ids.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<FileId, String>,
}

async fn with_files(app: &Tasks, claim: &Claim, record: TaskRecord) -> Result<Exported> {
    let (task, mut files) = (view::whole(record.clone()), BTreeMap::new());
    for id in BTreeSet::from_iter(task.view.files().filter_map(|file| file.id)) {
        match tasks::download_from(app, claim, &record, id).await {
            // Erased meanwhile.
            Err(error) if error.kind == ErrorKind::NotFound => {}
            file => drop(files.insert(id, BASE64_STANDARD.encode(file?.bytes))),
        }
    }
    Ok(Exported { task, files })
}

enum Place {
    Start,
    /// A thread and a task of it. Unlike a task's time, neither changes during the export.
    After(String, TaskId),
    End,
}

async fn next_tasks(
    app: Tasks,
    claim: Claim,
    conversation: ConversationId,
    mut place: Place,
) -> Result<Option<(Bytes, Place)>> {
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
    let mut json = Vec::new();
    for record in scan::records_with_room(&app, &heads, async |bytes| claim.add(bytes).await).await? {
        json.extend_from_slice(if let Place::Start = place { b"\n" } else { b",\n" });
        let exported = with_files(&app, &claim, tasks::current(&app, record)).await?;
        serde_json::to_writer(&mut json, &exported).map_err(Error::internal)?;
        place = Place::After(exported.task.view.thread, exported.task.id);
    }
    if !has_more {
        json.extend_from_slice(b"\n]}\n");
        place = Place::End;
    }
    Ok(Some((claim.kept_by(json), place)))
}
