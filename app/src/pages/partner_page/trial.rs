//! One of the partner's threads, and a box to go on with it. Each message is a real turn, within the partner's limits.

use domain::{publishing::partners::own_agents, tasks};
use futures::stream;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{AgentId, Error, FileId, Result, TaskId, cabinet::PartnerPage, chat::ChatTurn, tasks::TaskState};

use super::agents::tab;
use crate::{
    action::*,
    href::Href,
    islands::Poll,
    page_update::PageUpdate,
    pages::turn,
    request::PartnerRequest,
    screen::{PageResponse, Screen},
    ui::*,
};

pub async fn page(PartnerRequest { app, signed_in, claim, query }: PartnerRequest, id: AgentId) -> Result<Screen> {
    let partner = signed_in.holder.at(&app, id).await?;
    let thread = query.get("thread").map(String::from);
    let turns = match &thread {
        Some(thread) => tasks::own::thread(&app, &partner, &claim, thread).await?,
        None => Vec::new(),
    };
    Ok(tab(&own_agents::read(&app, &partner), "Try it", move || {
        let fresh = thread
            .is_some()
            .then(|| view! { <a class="button" href=Href::from(PartnerPage::Try(id))>"New thread"</a> });
        let log = if turns.is_empty() {
            view! {
                <Empty
                    glyph=Glyph::Conversation
                    title="Ask the agent something"
                    text="It answers as it would answer your code."
                />
            }
            .into_any()
        } else {
            view! { <ol class="turns">{turns.into_iter().map(|shown| show(id, shown)).collect_view()}</ol> }.into_any()
        };
        view! {
            <Panel
                title="Try a question"
                lead="Each message is a real call: it counts towards your limits, and the agent's team can read it."
                aside=fresh.into_any()
            >
                <div class="chat-log" role="log" aria-label="Messages" tabindex="0">
                    {log}
                </div>
                <div class="composer">
                    <Form action=AskAsPartner::PATH submit="Send">
                        <Hidden name="id" value=id />
                        <Hidden name="thread" value=thread.unwrap_or_default() />
                        {turn::message_field()}
                    </Form>
                </div>
            </Panel>
        }
    }))
}

fn show(agent: AgentId, ChatTurn { task, asked, view: shown }: ChatTurn) -> AnyView {
    let answer = turn::artifacts_linking(&|file| Some(PartnerPage::TaskFile(agent, task, file).into()), &shown);
    let rest = if shown.state == TaskState::Working {
        view! {
            <div class="row hint" data-key="working">
                <Poll />
                "Answering"
                <Form action=StopAsPartner::PATH submit="Stop" look=Look::Quiet>
                    <Hidden name="id" value=agent />
                    <Hidden name="task" value=task />
                </Form>
            </div>
        }
        .into_any()
    } else {
        let state = (shown.state != TaskState::Completed).then(|| turn::state_badge(shown.state));
        view! {
            {turn::notice_and_cause(shown.notice, None)}
            <div class="row hint">{state}{when(shown.created_at)}</div>
        }
        .into_any()
    };
    view! { <li data-key=task.to_string()>{turn::asked(asked)}{answer}{rest}</li> }.into_any()
}

pub async fn file(request: PartnerRequest, id: AgentId, task: TaskId, file: FileId) -> Result<PageResponse> {
    let PartnerRequest { app, signed_in, claim, .. } = request;
    let partner = signed_in.holder.at(&app, id).await?;
    let found = tasks::download(&app, &partner, &claim, &task.to_string(), &file.to_string()).await?;
    // Its own media type is not used, so that no browser can take it for a page.
    Ok(PageResponse::file(found.name, "application/octet-stream", stream::iter([Ok(found.bytes)])))
}

#[server(prefix = "", endpoint = "partner/ask")]
async fn ask_as_partner(id: AgentId, thread: Option<String>, text: String) -> ActionResult {
    let PartnerRequest { app, signed_in, claim, .. } = partner_request()?;
    let partner = signed_in.holder.at(&app, id).await?;
    let follower = tasks::ask(&app, &partner, &claim, &text, thread, Default::default()).await.map_err(Error::from)?;
    let thread = follower.record(|record| record.context_id.clone());
    Ok(PageUpdate::default().go_to(Href::from(PartnerPage::Try(id)).with("thread", thread)))
}

#[server(prefix = "", endpoint = "partner/stop")]
async fn stop_as_partner(id: AgentId, task: TaskId) -> ActionResult {
    let PartnerRequest { app, signed_in, claim, .. } = partner_request()?;
    let partner = signed_in.holder.at(&app, id).await?;
    tasks::cancel(&app, &partner, &claim, &task.to_string()).await.map_err(Error::from)?;
    Ok(PageUpdate::default())
}
