use std::time::Duration;

use types::Timestamp;

use crate::{Error, ErrorKind};

/// Why a request about a task was not carried out.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TaskError {
    #[error("There is no such task.")]
    NotFound,
    #[error("The task has no such push notification config.")]
    NoPushConfig,
    #[error("The task has already ended, so it cannot be canceled.")]
    NotCancelable,
    #[error("{0}")]
    WrongState(&'static str),
    #[error("{0}")]
    Invalid(&'static str),
    /// The card excludes a media type.
    #[error("{0}")]
    Unsupported(String),
    #[error("{refusal}")]
    Limited { refusal: String, wait: Duration },
    #[error(transparent)]
    Failed(#[from] Error),
}

impl TaskError {
    /// A long wait is given as the time at which it ends.
    pub(crate) fn limited(limit: String, wait: Duration) -> Self {
        let wait = Duration::from_secs(wait.as_secs() + 1);
        let when = match wait.as_secs() {
            seconds @ ..=120 => format!("in {seconds} s"),
            _ => (Timestamp::now() + wait).utc().format("on %Y-%m-%d at %H:%M UTC").to_string(),
        };
        Self::Limited { refusal: format!("{limit}. Try again {when}."), wait }
    }

    /// Waiting alone does not end it, unless the team has a retention period.
    pub(crate) fn storage_full(holder: &str, limit_mib: i64) -> Self {
        let refusal = format!(
            "{holder}'s tasks take up its {limit_mib} MiB of storage. Ask the agent's team to erase some or to raise the limit."
        );
        Self::Limited { refusal, wait: Duration::from_secs(3_600) }
    }
}

impl From<TaskError> for Error {
    fn from(refusal: TaskError) -> Self {
        let kind = match refusal {
            TaskError::NotFound | TaskError::NoPushConfig => ErrorKind::NotFound,
            TaskError::NotCancelable | TaskError::WrongState(_) => ErrorKind::Conflict,
            TaskError::Invalid(_) | TaskError::Unsupported(_) => ErrorKind::Invalid,
            TaskError::Limited { .. } => ErrorKind::Throttled,
            TaskError::Failed(error) => return error,
        };
        Self::new(kind, refusal.to_string())
    }
}

impl From<sea_orm::DbErr> for TaskError {
    fn from(cause: sea_orm::DbErr) -> Self {
        Self::Failed(cause.into())
    }
}
