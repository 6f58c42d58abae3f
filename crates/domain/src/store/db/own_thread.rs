//! A direct connection with a thread of its own.
//!
//! On a pool's threads in turn, SQLite's pages would come to lie in the heap of each, and be kept by all of them.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, mpsc},
    thread,
};

use tokio::sync::oneshot;

use super::direct::Direct;
use crate::{Error, Result};

type Job = Box<dyn FnOnce(&Direct) + Send>;

/// The thread ends when this is dropped.
pub(super) struct OwnThread {
    pub connection: Arc<Direct>,
    jobs: mpsc::Sender<Job>,
}

impl OwnThread {
    pub fn start(name: &str, connection: Direct) -> io::Result<Self> {
        let (connection, (jobs, waiting)) = (Arc::new(connection), mpsc::channel::<Job>());
        let own = connection.clone();
        let work = move || waiting.into_iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(|| job(&own)))));
        thread::Builder::new().name(name.into()).spawn(work)?;
        Ok(Self { connection, jobs })
    }

    /// Jobs run in the order in which they came.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce(&Direct) -> Result<T> + Send + 'static) -> Result<T> {
        let (tell, told) = oneshot::channel();
        drop(self.jobs.send(Box::new(move |connection| drop(tell.send(job(connection))))));
        told.await.map_err(Error::internal)?
    }
}
