use std::time::Duration;

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{publishing::access::DoorRefusal, tasks::TaskError};
use types::{Error, ErrorKind};

use crate::http::{BodyError, Problem};

/// The same for an agent that is unknown, unpublished or unable to answer.
pub const NOT_AVAILABLE: &str = "This chat is not available.";

/// The chat shows its text to the visitor.
pub struct Refusal {
    problem: Problem,
    wait: Option<Duration>,
}

pub fn error_of(refusal: DoorRefusal) -> Error {
    match refusal {
        DoorRefusal::Key => {
            Error::new(ErrorKind::Unauthenticated, "Send a random secret of 32 to 128 characters as a Bearer token.")
        }
        DoorRefusal::Agent => Error::new(ErrorKind::NotFound, NOT_AVAILABLE),
        DoorRefusal::Failed(error) => error,
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { problem, wait: None }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { wait: (error.kind == ErrorKind::Throttled).then_some(Duration::from_secs(1)), problem: error.into() }
    }
}

impl From<DoorRefusal> for Refusal {
    fn from(refusal: DoorRefusal) -> Self {
        error_of(refusal).into()
    }
}

impl From<TaskError> for Refusal {
    fn from(refusal: TaskError) -> Self {
        match refusal {
            TaskError::Limited { refusal, wait } => {
                Self { problem: Problem::new(StatusCode::TOO_MANY_REQUESTS, refusal), wait: Some(wait) }
            }
            // Its own text speaks of the protocol's parameters.
            TaskError::Unsupported(_) => Error::invalid("message", "This agent takes no text messages.").into(),
            other => Error::from(other).into(),
        }
    }
}

impl From<BodyError> for Refusal {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::NoRoom(error) => error.into(),
            other => Problem::new(other.status(), other.to_string()).into(),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.wait.map(|wait| [(header::RETRY_AFTER, wait.as_secs())]), self.problem).into_response()
    }
}
