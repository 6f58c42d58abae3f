//! What a team reads about its tasks: conversations, usage and the overview. This floor has no state of its own.

pub mod alerts;
mod attention;
pub mod channels;
pub mod conversations;
mod names;
pub mod overview;
pub mod silent_doors;
pub mod team_deletion;
pub mod unanswered;
pub mod usage;

use std::time::Duration;

use crate::tasks::Tasks;

pub(crate) fn start_jobs(app: &Tasks) {
    app.jobs.once_every("retention", Duration::from_secs(60), app, conversations::retention::enforce);
    app.jobs.once_every("alerts", Duration::from_secs(5), app, alerts::check);
    app.jobs.every("index tasks", conversations::indexing::PAUSE, app, conversations::indexing::catch_up);
}
