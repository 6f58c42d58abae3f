//! Every page of the cabinet, grouped by subject. A page's server functions are in its file.

mod agents;
pub(crate) mod auth;
mod conversations;
mod deliveries;
mod directory;
mod overview;
pub(crate) mod partner_page;
mod partners;
mod period;
mod review;
mod rotation;
mod search_model;
mod settings;
mod skills;
mod snippets;
mod turn;
mod usage;
mod usage_shares;

use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use types::{
    Result,
    cabinet::{EntryPage, PartnerPage, TeamPage},
};

use crate::{
    request::{MemberRequest, PartnerRequest, RequestContext},
    screen::PageResponse,
};

type PageFuture = BoxFuture<'static, Result<PageResponse>>;

pub fn show_entry_page(page: EntryPage, context: RequestContext) -> PageFuture {
    match page {
        EntryPage::Start => boxed(auth::start(context)),
        EntryPage::Setup => boxed(auth::setup::page(context)),
        EntryPage::SignIn => boxed(auth::sign_in::page(context)),
        EntryPage::Code => boxed(auth::code::page(context)),
        EntryPage::Join => boxed(auth::join::page(context)),
        EntryPage::SignOn => boxed(auth::sign_on::required_page(context)),
        EntryPage::SignOnCallback => boxed(auth::sign_on::callback(context)),
    }
}

/// `request` is None unless a partner is signed in.
pub fn show_partner_page(page: PartnerPage, context: RequestContext, request: Option<PartnerRequest>) -> PageFuture {
    use PartnerPage::*;
    use partner_page::*;
    let redirect = |to: PartnerPage| boxed(std::future::ready(Ok(PageResponse::Redirect(to.into()))));
    match (page, request) {
        (Invitation, _) => boxed(invitation::page(context)),
        (Consent, request) => boxed(consent::page(context, request)),
        (SignIn, None) => boxed(sign_in::page()),
        (SignIn, Some(_)) => redirect(Agents),
        (_, None) => redirect(SignIn),
        (Agents, Some(request)) => boxed(agents::list_page(request)),
        (Agent(id), Some(request)) => boxed(agents::page(request, id)),
        (Try(id), Some(request)) => boxed(trial::page(request, id)),
        (TaskFile(id, task, file), Some(request)) => boxed(trial::file(request, id, task, file)),
        (Tasks, Some(request)) => boxed(tasks::page(request)),
        (Usage, Some(request)) => boxed(usage::page(request)),
        (Apps, Some(request)) => boxed(apps::page(request)),
        (Key, Some(request)) => boxed(key::page(request)),
    }
}

pub fn show_team_page(page: TeamPage, request: MemberRequest) -> PageFuture {
    use TeamPage::*;
    match page {
        Overview => boxed(overview::page(request)),
        UsageCsv => boxed(usage::csv(request)),
        Agents => boxed(agents::list::page(request)),
        Agent(id) => boxed(agents::general::page(request, id)),
        AgentSkills(id) => boxed(agents::skills::page(request, id)),
        DetachSkill(id, skill) => boxed(agents::skills::detach_page(request, id, skill)),
        AgentAnswers(id) => boxed(agents::answers::page(request, id)),
        AgentEngine(id) => boxed(agents::engine::page(request, id)),
        AgentChat(id) => boxed(agents::chat::page(request, id)),
        ChatStream(id, task) => boxed(agents::chat::renderings(request, id, task)),
        AgentNotes(id) => boxed(agents::notes::page(request, id)),
        AgentChannels(id) => boxed(agents::channels::page(request, id)),
        AgentPartners(id) => boxed(agents::partners::page(request, id)),
        AgentUsage(id) => boxed(agents::usage::page(request, id)),
        AgentVersions(id) => boxed(agents::versions::page(request, id)),
        AgentReaders(id) => boxed(agents::readers::page(request, id)),
        Skills => boxed(skills::page(request)),
        NewSkill => boxed(skills::editor::new_page(request)),
        LibraryExport => boxed(skills::files::export_all(request)),
        SkillImport => boxed(skills::import::page(request)),
        Skill(id) => boxed(skills::editor::page(request, id)),
        SkillExport(id) => boxed(skills::files::export_one(request, id)),
        Partners => boxed(partners::list::page(request)),
        NewPartner => boxed(partners::new::page(request)),
        Partner(id) => boxed(partners::usage::page(request, id)),
        PartnerConnect(id) => boxed(partners::connect::page(request, id)),
        PartnerSettings(id) => boxed(partners::settings::page(request, id)),
        Conversations => boxed(conversations::page(request)),
        Conversation(id) => boxed(conversations::one::tasks_page(request, id)),
        ConversationThreads(id) => boxed(conversations::one::threads_page(request, id)),
        ConversationExport(id) => boxed(conversations::one::export(request, id)),
        Task(id) => boxed(conversations::task::page(request, id)),
        TaskFile(id, file) => boxed(conversations::task::file(request, id, file)),
        Directory => boxed(directory::page(request)),
        DirectorySearch => boxed(directory::search::page(request)),
        Counterparty(id) => boxed(directory::card::page(request, id)),
        CounterpartyTrial(id) => boxed(directory::trial::page(request, id)),
        CounterpartyHistory(id) => boxed(directory::history::page(request, id)),
        CounterpartySettings(id) => boxed(directory::settings::page(request, id)),
        Settings => boxed(settings::team::page(request)),
        RemoveMember(id) => boxed(settings::member::page(request, id)),
        Models => boxed(settings::models::page(request)),
        Connection(id) => boxed(settings::models::connection_page(request, id)),
        Alerts => boxed(settings::alerts::page(request)),
        Tokens => boxed(settings::tokens::page(request)),
        Audit => boxed(settings::audit::page(request)),
        Server => boxed(settings::server::page(request)),
        Account => boxed(settings::account::page(request)),
    }
}

fn boxed(page: impl Future<Output = Result<impl Into<PageResponse> + 'static>> + Send + 'static) -> PageFuture {
    page.map_ok(Into::into).boxed()
}
