//! Reads of single tasks. Small ones are answered together by one query, and a large one is read apart.

use std::{collections::HashMap, sync::Arc};

use futures::FutureExt;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use tokio::sync::Semaphore;
use types::{ConversationId, TaskId};

use crate::{
    Error, Result, SMALL_BYTES,
    store::{
        batch::Batcher,
        db::{Db, Pool, Row, Session, Sql},
        rows::{task, task::Column},
    },
    tasks::record::RetryKey,
};

const MOST_AT_ONCE: usize = 64;

pub(crate) struct Loader {
    small: Batcher<Wanted, Option<Found>>,
    db: Pool,
    /// Large reads take one connection, however many callers want them.
    large_reads: Arc<Semaphore>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    /// Another conversation's task is not found.
    Id(ConversationId, TaskId),
    RetryKey(RetryKey),
}

pub(crate) enum Found {
    Row(Box<task::Model>),
    /// It has not been read, so that its reader can make room first.
    Large {
        id: TaskId,
        bytes: usize,
    },
}

impl Found {
    /// Without its files.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Row(row) => row.text_bytes(),
            Self::Large { bytes, .. } => *bytes,
        }
    }
}

impl Loader {
    pub fn start(db: &Db) -> Self {
        let reading = db.clone();
        let small = Batcher::start(MOST_AT_ONCE, move |wanted| {
            let db = reading.clone();
            async move { db.read_batch(move |db: Session| find(db, wanted).boxed()).await }
        });
        Self { small, db: db.read.clone(), large_reads: Arc::new(Semaphore::new(1)) }
    }

    /// `make_room` is given the task's size before a large one is read.
    pub async fn row(
        &self,
        wanted: Wanted,
        make_room: impl AsyncFnOnce(usize) -> Result<()>,
    ) -> Result<Option<task::Model>> {
        let Some(found) = self.small.ask(wanted).await? else { return Ok(None) };
        make_room(found.bytes()).await?;
        match found {
            Found::Row(row) => Ok(Some(*row)),
            Found::Large { id, bytes } => Ok(Box::pin(self.rows(vec![id], bytes)).await?.pop()),
        }
    }

    /// In no order. `bytes` is their size together.
    pub async fn rows(&self, ids: Vec<TaskId>, bytes: usize) -> Result<Vec<task::Model>> {
        self.read(bytes, |db| async move { Ok(task::Entity::find().filter(Column::Id.is_in(ids)).all(&db).await?) })
            .await
    }

    /// A large read runs as a task of its own, so its connection never waits for the reader's turn on a core.
    pub async fn read<T: Send + 'static, Reading: Future<Output = Result<T>> + Send + 'static>(
        &self,
        bytes: usize,
        read: impl FnOnce(Pool) -> Reading,
    ) -> Result<T> {
        let (reading, large_reads) = (read(self.db.clone()), self.large_reads.clone());
        if bytes <= SMALL_BYTES {
            return reading.await;
        }
        let in_turn = async move {
            let _turn = large_reads.acquire().await;
            reading.await
        };
        // A reader that leaves has given its room back, so the read must end with it.
        tokio_util::task::AbortOnDropHandle::new(tokio::spawn(in_turn)).await.map_err(Error::internal)?
    }
}

async fn find(db: Session<'_>, wanted: Vec<Wanted>) -> Result<Vec<Result<Option<Found>>>> {
    let small = any_of(Sql::select_where::<task::Entity>(), &wanted).text(" AND ").text(task::TEXT_BYTES);
    let rows = db.rows(small.text(" <= ").value(SMALL_BYTES as i64), |row| row.model::<task::Entity>()).await?;
    let by_id: HashMap<_, _> = rows.iter().map(|row| (row.id, row)).collect();
    let small = |wanted: &Wanted| match wanted {
        Wanted::Id(conversation, id) => by_id.get(id).copied().filter(|row| row.conversation_id == *conversation),
        Wanted::RetryKey(key) => rows.iter().find(|row| row.retry_key.as_deref() == Some(key)),
    };

    let missing = Vec::from_iter(wanted.iter().filter(|wanted| small(wanted).is_none()).cloned());
    let mut heads: Vec<(TaskId, ConversationId, Option<Vec<u8>>, i64)> = Vec::new();
    if !missing.is_empty() {
        let sizes = Sql::new("SELECT id, conversation_id, retry_key, ").text(task::TEXT_BYTES);
        let read = |row: Row| Ok((TaskId(row.get(0)?), ConversationId(row.get(1)?), row.get(2)?, row.get(3)?));
        heads = db.rows(any_of(sizes.text(" FROM tasks WHERE "), &missing), read).await?;
    }
    let large = |wanted: &Wanted| {
        let (id, .., bytes) = heads.iter().find(|(id, conversation, retry_key, _)| match wanted {
            Wanted::Id(..) => *wanted == Wanted::Id(*conversation, *id),
            Wanted::RetryKey(key) => retry_key.as_deref() == Some(key),
        })?;
        Some(Found::Large { id: *id, bytes: *bytes as usize })
    };
    let found = |wanted| small(wanted).map(|row| Found::Row(Box::new(row.clone()))).or_else(|| large(wanted));
    Ok(wanted.iter().map(found).map(Ok).collect())
}

fn any_of(sql: Sql, wanted: &[Wanted]) -> Sql {
    let (mut ids, mut keys) = (Vec::new(), Vec::new());
    for wanted in wanted {
        match wanted {
            Wanted::Id(_, id) => ids.push(*id),
            Wanted::RetryKey(key) => keys.push(key.to_vec()),
        }
    }
    match (ids.is_empty(), keys.is_empty()) {
        (_, true) => sql.text("id").among(&ids),
        (true, _) => sql.text("retry_key").among(&keys),
        _ => sql.text("(id").among(&ids).text(" OR retry_key").among(&keys).text(")"),
    }
}
