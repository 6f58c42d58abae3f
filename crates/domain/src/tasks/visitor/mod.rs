//! A visitor's thread. All visitors of an agent share one conversation, so every read here is held to the thread.

mod view;

use a2a::{Message, Part, Role};
use sea_orm::{ColumnTrait, QueryFilter, QuerySelect, Select};
use types::TaskId;
use uuid::Uuid;
pub use view::{Source, VisitorTurn};

use super::{
    ConversationKey, Download, Follower, RequestExtras, TaskError, TaskRecord, Tasks, cancel_in, download_from,
    limits::RequestPermit, message, read, scan, storage::threads,
};
use crate::{
    Claim, Error, Result,
    base::text,
    publishing::access::{Caller, Visitor},
    store::rows::{task, task::Column},
};

pub const MAX_CHARACTERS: usize = 4_000;
const RECENT_TURNS: usize = 50;

/// One request of a visitor. It counts against their address and the visitors' share of memory until it is dropped.
pub struct VisitorRequest {
    pub visitor: Visitor,
    pub claim: Claim,
    _permit: RequestPermit,
}

impl VisitorRequest {
    /// Before the body is read.
    pub fn open(app: &Tasks, visitor: Visitor) -> Result<Self, TaskError> {
        let caller = Caller::from(&visitor);
        // The address first, so that one which is over its limit takes nothing from the others.
        let permit = app.meters.of(caller.id()).open_request(&caller.limits())?;
        read::admit(app, &caller)?;
        Ok(Self { claim: visitor.claim(app)?, visitor, _permit: permit })
    }

    fn conversation(&self) -> ConversationKey {
        ConversationKey::of(&Caller::from(&self.visitor))
    }

    /// Newest first.
    fn tasks(&self) -> Select<task::Entity> {
        scan::thread(self.conversation().id, &self.visitor.thread)
    }

    /// Another visitor's task is one that does not exist, and is not even read.
    async fn own_task(&self, app: &Tasks, id: &str) -> Result<TaskRecord, TaskError> {
        let wanted = self.tasks().filter(Column::Id.eq(id.parse::<TaskId>().map_err(|_| TaskError::NotFound)?));
        let found = wanted.select_only().column(Column::Id).into_tuple::<TaskId>().one(&app.db.read).await;
        found.map_err(Error::from)?.ok_or(TaskError::NotFound)?;
        read::stored(app, &self.claim, &self.conversation(), id).await
    }
}

/// If the thread's last task waits for input, the text is its reply.
pub async fn send(app: &Tasks, request: &VisitorRequest, typed: &str) -> Result<Follower, TaskError> {
    let text = text::paragraphs("message", typed, MAX_CHARACTERS)?;
    if text.is_empty() {
        return Err(TaskError::Invalid("Write a message first."));
    }
    let waiting = threads::waiting_task(&app.db, request.conversation().id, &request.visitor.thread).await?;
    let message = Message {
        context_id: Some(request.visitor.thread.to_string()),
        task_id: waiting.map(|id| id.to_string()),
        ..Message::new(Uuid::now_v7().to_string(), Role::User, vec![Part::text(text)])
    };
    message::send(app, &request.visitor, &request.claim, message, RequestExtras::default()).await
}

/// The latest turns, oldest first.
pub async fn recent(app: &Tasks, request: &VisitorRequest) -> Result<Vec<VisitorTurn>> {
    let (heads, _) = scan::heads(&app.db.read, request.tasks(), None, RECENT_TURNS).await?;
    let records = scan::records_with_room(app, &heads, async |bytes| request.claim.add(bytes).await).await?;
    Ok(records.iter().rev().map(|record| VisitorTurn::of(record, &request.visitor)).collect())
}

/// Takes up a turn after a reload, or after the connection was lost.
pub async fn follow(app: &Tasks, request: &VisitorRequest, task: &str) -> Result<Follower, TaskError> {
    super::follow(app, &request.claim, &request.conversation(), request.own_task(app, task).await?).await
}

pub async fn stop(app: &Tasks, request: &VisitorRequest, task: &str) -> Result<(), TaskError> {
    cancel_in(app, request.conversation(), request.own_task(app, task).await?, "the visitor").await.map(drop)
}

pub async fn download(app: &Tasks, request: &VisitorRequest, task: &str, file: &str) -> Result<Download, TaskError> {
    let record = read::current(app, request.own_task(app, task).await?);
    Ok(download_from(app, &request.claim, &record, file.parse().map_err(|_| TaskError::NotFound)?).await?)
}
