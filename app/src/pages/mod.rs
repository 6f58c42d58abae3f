//! Every page of the cabinet, grouped by subject. A page's server functions stand beside it.

mod agents;
mod conversations;
mod directory;
pub(crate) mod lobby;
mod overview;
mod partners;
mod review;
mod settings;
mod skills;
mod turn;
mod usage;

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use types::Result;

use crate::{
    screen::Answer,
    visit::{Arrival, Visit},
};

type Show<Who> = Arc<dyn Fn(Who) -> BoxFuture<'static, Result<Answer>> + Send + Sync>;

#[derive(Clone)]
pub enum Page {
    ForAnyone(Show<Arrival>),
    ForMembers(Show<Visit>),
}

/// Pages by the pattern of their address.
pub fn all() -> Vec<(&'static str, Page)> {
    vec![
        ("/cabinet/setup", anyone(lobby::setup::page)),
        ("/cabinet/sign-in", anyone(lobby::sign_in::page)),
        ("/cabinet/join", anyone(lobby::join::page)),
        ("/cabinet", members(overview::page)),
        ("/cabinet/usage.csv", members(usage::csv)),
        ("/cabinet/agents", members(agents::list::page)),
        ("/cabinet/agents/{agent}", members(agents::general::page)),
        ("/cabinet/agents/{agent}/skills", members(agents::skills::page)),
        ("/cabinet/agents/{agent}/skills/{skill}", members(agents::skills::detach_page)),
        ("/cabinet/agents/{agent}/engine", members(agents::engine::page)),
        ("/cabinet/agents/{agent}/chat", members(agents::chat::page)),
        ("/cabinet/agents/{agent}/chat/{task}", members(agents::chat::renderings)),
        ("/cabinet/agents/{agent}/notes", members(agents::notes::page)),
        ("/cabinet/agents/{agent}/partners", members(agents::partners::page)),
        ("/cabinet/agents/{agent}/usage", members(agents::usage::page)),
        ("/cabinet/agents/{agent}/versions", members(agents::versions::page)),
        ("/cabinet/agents/{agent}/readers", members(agents::readers::page)),
        ("/cabinet/skills", members(skills::page)),
        ("/cabinet/skills/new", members(skills::editor::new_page)),
        ("/cabinet/skills/export", members(skills::files::export_all)),
        ("/cabinet/skills/{skill}", members(skills::editor::page)),
        ("/cabinet/skills/{skill}/export", members(skills::files::export_one)),
        ("/cabinet/partners", members(partners::list::page)),
        ("/cabinet/partners/new", members(partners::new::page)),
        ("/cabinet/partners/{partner}", members(partners::usage::page)),
        ("/cabinet/partners/{partner}/connect", members(partners::connect::page)),
        ("/cabinet/partners/{partner}/settings", members(partners::settings::page)),
        ("/cabinet/conversations", members(conversations::page)),
        ("/cabinet/conversations/{conversation}", members(conversations::one::tasks_page)),
        ("/cabinet/conversations/{conversation}/threads", members(conversations::one::threads_page)),
        ("/cabinet/conversations/{conversation}/export", members(conversations::one::export)),
        ("/cabinet/conversations/tasks/{task}", members(conversations::task::page)),
        ("/cabinet/directory", members(directory::page)),
        ("/cabinet/directory/search", members(directory::search::page)),
        ("/cabinet/directory/{counterparty}", members(directory::card::page)),
        ("/cabinet/directory/{counterparty}/try", members(directory::trial::page)),
        ("/cabinet/directory/{counterparty}/history", members(directory::history::page)),
        ("/cabinet/directory/{counterparty}/settings", members(directory::settings::page)),
        ("/cabinet/team", members(settings::team::page)),
        ("/cabinet/team/members/{member}", members(settings::member::page)),
        ("/cabinet/models", members(settings::models::page)),
        ("/cabinet/models/{connection}", members(settings::models::connection_page)),
        ("/cabinet/tokens", members(settings::tokens::page)),
        ("/cabinet/audit", members(settings::audit::page)),
        ("/cabinet/server", members(settings::server::page)),
        ("/cabinet/account", members(settings::account::page)),
    ]
}

fn anyone<A: Into<Answer>, F: Future<Output = Result<A>> + Send + 'static>(page: fn(Arrival) -> F) -> Page {
    Page::ForAnyone(Arc::new(move |arrival| page(arrival).map(|shown| shown.map(Into::into)).boxed()))
}

fn members<A: Into<Answer>, F: Future<Output = Result<A>> + Send + 'static>(page: fn(Visit) -> F) -> Page {
    Page::ForMembers(Arc::new(move |visit| page(visit).map(|shown| shown.map(Into::into)).boxed()))
}
