//! A member's own chat with the agent.

use std::time::Duration;

use axum::response::{
    IntoResponse,
    sse::{Event, KeepAlive, Sse},
};
use domain::{people::revocation, reports::conversations::tasks, tasks::chat};
use futures::{StreamExt, stream};
use leptos::{prelude::*, server_fn::ServerFn};
use types::Json;
use types::{
    AgentId, ErrorKind, Page, Result, TaskId, TeamId,
    agents::Engine,
    cabinet::TeamPage,
    chat::{ChatEvent, ChatMessage, ChatSide, ChatThread, ChatTurn},
    conversations::Thread,
    tasks::{Remark, TaskState},
};

use super::{read, tab};
use crate::{
    action::*,
    document::render,
    href::{Href, href},
    islands::{Filters, Streamed},
    page_update::PageUpdate,
    pages::turn,
    query::Query,
    request::MemberRequest,
    screen::{PageResponse, Screen},
    ui::*,
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// Each rendering holds the whole answer so far, so a long one is sent less often: at most 200 kB a second.
const PAUSE_PER_BYTE: Duration = Duration::from_micros(5);

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let as_partner = query.get("partner").is_some();
    let side = ChatSide { as_partner, thread: query.get("thread").map(Into::into) };
    let ChatThread { conversation, mut thread, mut turns } = match chat::recent(&app, &member, id, &side).await {
        // The address keeps a thread that has been erased since.
        Err(error) if error.kind == ErrorKind::NotFound => {
            let latest = chat::recent(&app, &member, id, &ChatSide { thread: None, ..side }).await?;
            ChatThread { conversation: latest.conversation, ..ChatThread::default() }
        }
        found => found?,
    };
    if query.get("new").is_some() {
        (thread, turns) = Default::default();
    }
    let threads = match conversation {
        Some(conversation) => Some(tasks::threads(&app, &member, conversation, &query.page()).await?),
        None => None,
    };
    let lead = match (as_partner, &agent.engine) {
        (true, _) => "Under the door's rules: no notes, and reasoning and steps only if visibility is open.",
        (false, Engine::Lookup) => "This agent is a lookup without a model: it quotes the best passage of its skills.",
        (false, _) => "Your own conversation with the agent, apart from every partner's.",
    };

    Ok(tab(team, &agent, "Chat", move || {
        let threads = threads.map(|threads| thread_list(team, id, &query, thread.as_deref(), threads));
        let fresh = thread.is_some().then(|| {
            view! {
                <a class="button" href=address(team, id, as_partner).with("new", "thread")>
                    "New thread"
                </a>
            }
        });
        let controls = view! {
            <div class="row">
                <Filters>
                    <label class="row">
                        <input class="switch" type="checkbox" role="switch" name="partner" checked=as_partner />
                        "As a partner sees it"
                    </label>
                </Filters>
                {fresh}
            </div>
        };
        let log = if turns.is_empty() {
            view! {
                <Empty
                    glyph=Glyph::Conversation
                    title="Ask the agent something"
                    text="It answers here whether or not its door is open."
                />
            }
            .into_any()
        } else {
            let turns = turns.into_iter().map(|shown| show(team, id, shown)).collect_view();
            view! { <ol class="turns">{turns}</ol> }.into_any()
        };
        view! {
            <Panel title="Chat" lead aside=controls.into_any()>
                <div class="chat-log" role="log" aria-label="Messages" tabindex="0">
                    {log}
                </div>
                <div class="composer">
                    <Form action=SendMessage::PATH submit="Send">
                        <Hidden name="id" value=id />
                        <Hidden name="thread" value=thread.unwrap_or_default() />
                        <Hidden name="as_partner" value=as_partner />
                        {turn::message_field()}
                    </Form>
                </div>
            </Panel>
            {threads}
        }
    }))
}

fn address(team: TeamId, agent: AgentId, as_partner: bool) -> Href {
    href(team, TeamPage::AgentChat(agent)).with_optional("partner", as_partner.then_some("on"))
}

fn thread_list(team: TeamId, agent: AgentId, query: &Query, open: Option<&str>, threads: Page<Thread>) -> AnyView {
    let row = |Thread { id, tasks, latest }| {
        let mark = if open == Some(&id) { "Open above" } else { "" };
        let address = address(team, agent, query.get("partner").is_some()).with("thread", &id);
        Row::new(
            id,
            [subject(latest.question, Some(address), mark), words::number(tasks).into_any(), when(latest.updated_at)],
        )
    };
    let list = table(&["Last asked", "Tasks", "When"], threads.items.into_iter().map(row));
    let pager = pager(query, threads.next_cursor);
    view! { <Panel title="Threads">{list}{pager}</Panel> }.into_any()
}

fn show(team: TeamId, agent: AgentId, shown: ChatTurn) -> AnyView {
    let task = shown.task;
    let answer = turn::artifacts(team, task, &shown.view);
    let rest = if shown.view.state == TaskState::Working {
        view! {
            <Streamed source=href(team, TeamPage::ChatStream(agent, task)).to_string()>{answer}</Streamed>
            <div class="row hint" data-key="working">
                <span class="spinner"></span>
                "Answering"
                <Form action=StopTurn::PATH submit="Stop" look=Look::Quiet>
                    <Hidden name="id" value=agent />
                    <Hidden name="task" value=task />
                </Form>
            </div>
        }
        .into_any()
    } else {
        let state = (shown.view.state != TaskState::Completed).then(|| turn::state_badge(shown.view.state));
        let tokens = turn::tokens(&shown.view);
        view! {
            {answer}
            {turn::warnings(&shown.view.model.warnings)}
            {turn::ending(shown.view.state, shown.view.notice, shown.view.cause)}
            <div class="row hint">
                {state}{when(shown.view.created_at)}<span>{(!tokens.is_empty()).then(|| format!("· {tokens}"))}</span>
            </div>
        }
        .into_any()
    };
    view! { <li data-key=task.to_string()>{turn::asked(shown.asked)}{rest}</li> }.into_any()
}

/// The answer so far.
#[derive(Default)]
struct Draft {
    remarks: Vec<Remark>,
    text: String,
    data: Vec<Json>,
}

impl Draft {
    fn add(&mut self, event: ChatEvent) {
        match (event, self.remarks.last_mut()) {
            (ChatEvent::Remark(Remark::Reasoning { text: more }), Some(Remark::Reasoning { text })) => *text += &more,
            (ChatEvent::Remark(remark), _) => self.remarks.push(remark),
            (ChatEvent::Piece { text }, _) => self.text += &text,
            (ChatEvent::Data { data }, _) => self.data.push(data),
            (ChatEvent::Rewritten { text, data }, _) => (self.text, self.data) = (text, data),
            (ChatEvent::Started { .. } | ChatEvent::Ended(_) | ChatEvent::Lost { .. }, _) => {}
        }
    }
}

/// Renderings of a running turn, for `Streamed`. Markdown thus stays out of the wasm.
pub async fn renderings(request: MemberRequest, id: AgentId, task: TaskId) -> Result<PageResponse> {
    let answering = chat::follow(&request.app, &request.member, id, task).await?;
    let team = request.team;
    let start = (answering.events().ready_chunks(4096).boxed(), Draft::default(), Duration::ZERO);
    let renderings = stream::unfold(start, move |(mut events, mut draft, pause)| async move {
        tokio::time::sleep(pause).await;
        events.next().await?.into_iter().for_each(|event| draft.add(event));
        let html = render(Some(team), || turn::answer(&draft.remarks, &draft.text, &draft.data));
        let pause = SHORTEST_PAUSE.max(PAUSE_PER_BYTE.mul_f64(html.len() as f64));
        Some((Event::default().json_data(html), (events, draft, pause)))
    });
    let events =
        Sse::new(revocation::while_allowed(&request.app, &request.member, renderings)).keep_alive(KeepAlive::default());
    Ok(PageResponse::EventStream(([("x-accel-buffering", "no")], events).into_response()))
}

#[server(prefix = "", endpoint = "chat/send")]
async fn send_message(id: AgentId, thread: Option<String>, as_partner: bool, text: String) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let thread = chat::send(&app, &member, id, ChatMessage { text, thread, as_partner }).await?.thread();
    Ok(PageUpdate::default().go_to(address(team, id, as_partner).with("thread", thread)))
}

#[server(prefix = "", endpoint = "chat/stop")]
async fn stop_turn(id: AgentId, task: TaskId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    chat::stop(&app, &member, id, task).await?;
    Ok(PageUpdate::default())
}
