//! A member's own talk with the agent.

use std::time::Duration;

use axum::response::{
    IntoResponse, Response,
    sse::{Event, KeepAlive, Sse},
};
use domain::tasks::chat;
use futures::{StreamExt, stream};
use leptos::{prelude::*, server_fn::ServerFn};
use serde_json::Value;
use types::{
    AgentId, Result, TaskId,
    agents::Engine,
    chat::{ChatEvent, ChatMessage, ChatThread, ChatTurn},
    tasks::{Remark, TaskState},
};

use super::{address, addressed, tab};
use crate::{
    action::*,
    document::render,
    islands::{Filters, Streamed},
    outcome::Outcome,
    pages::turn,
    screen::Screen,
    ui::*,
    visit::Visit,
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// Each rendering holds the whole answer so far, so a long one is sent less often: at most 200 kB a second.
const PAUSE_PER_BYTE: Duration = Duration::from_micros(5);

fn chat_address(agent: AgentId, as_partner: bool) -> String {
    format!("{}/chat{}", address(agent), if as_partner { "?partner=on" } else { "" })
}

pub async fn page(visit: Visit) -> Result<Screen> {
    let agent = addressed(&visit).await?;
    let Visit { app, member, query, .. } = visit;
    let (id, as_partner) = (agent.id, query.get("partner").is_some());
    let ChatThread { thread, turns } = match query.get("new") {
        Some(_) => ChatThread::default(),
        None => chat::recent(&app, &member, id, as_partner).await?,
    };
    let lead = match (as_partner, &agent.engine) {
        (true, _) => "Under the door's rules: no notes, and reasoning and steps only if visibility is open.",
        (false, Engine::Lookup) => "This agent is a lookup without a model: it quotes the best passage of its skills.",
        (false, _) => "Your own conversation with the agent, apart from every partner's.",
    };

    Ok(tab(&agent, "Chat", move || {
        let fresh = thread.is_some().then(|| {
            view! {
                <a class="button" href=query.with("new", Some("thread"))>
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
            view! { <ol class="turns">{turns.into_iter().map(|shown| show(id, shown)).collect_view()}</ol> }.into_any()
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
                        <TextArea
                            label="Message"
                            name="text"
                            rows=2
                            sends=true
                            placeholder="Enter sends, Shift+Enter breaks the line"
                        />
                    </Form>
                </div>
            </Panel>
        }
    }))
}

fn show(agent: AgentId, shown: ChatTurn) -> AnyView {
    let task = shown.task;
    let answer = turn::answer(&shown.view.remarks, &shown.view.answer, &shown.view.data);
    let rest = if shown.view.state == TaskState::Working {
        view! {
            <Streamed source=format!("{}/chat/{task}", address(agent))>{answer}</Streamed>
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
        let tokens = turn::tokens(shown.view.input_tokens, shown.view.output_tokens, shown.view.estimated);
        view! {
            {answer}
            {turn::ending(shown.view.notice, shown.view.cause)}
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
    data: Vec<Value>,
}

impl Draft {
    fn add(&mut self, event: ChatEvent) {
        match (event, self.remarks.last_mut()) {
            (ChatEvent::Remark(Remark::Reasoning { text: more }), Some(Remark::Reasoning { text })) => *text += &more,
            (ChatEvent::Remark(remark), _) => self.remarks.push(remark),
            (ChatEvent::Piece { text }, _) => self.text += &text,
            (ChatEvent::Data { data }, _) => self.data.push(data),
            (ChatEvent::Started { .. } | ChatEvent::Ended(_) | ChatEvent::Lost { .. }, _) => {}
        }
    }
}

/// Renderings of a running turn, for `Streamed`. Markdown thus stays out of the wasm.
pub async fn renderings(visit: Visit) -> Result<Response> {
    let answering = chat::follow(&visit.app, &visit.member, visit.id("agent")?, visit.id("task")?).await?;
    let start = (answering.events().ready_chunks(4096).boxed(), Draft::default(), Duration::ZERO);
    let renderings = stream::unfold(start, async |(mut events, mut draft, pause)| {
        tokio::time::sleep(pause).await;
        events.next().await?.into_iter().for_each(|event| draft.add(event));
        let html = render(|| turn::answer(&draft.remarks, &draft.text, &draft.data));
        let pause = SHORTEST_PAUSE.max(PAUSE_PER_BYTE.mul_f64(html.len() as f64));
        Some((Event::default().json_data(html), (events, draft, pause)))
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(renderings).keep_alive(KeepAlive::default())).into_response())
}

#[server(prefix = "/cabinet/do", endpoint = "chat/send")]
async fn send_message(id: AgentId, thread: Option<String>, as_partner: bool, text: String) -> Reply {
    let Visit { app, member, .. } = visit()?;
    let destination = thread.is_none().then(|| chat_address(id, as_partner));
    chat::send(&app, &member, id, ChatMessage { text, thread, as_partner }).await?;
    Ok(Outcome { destination, ..Outcome::default() })
}

#[server(prefix = "/cabinet/do", endpoint = "chat/stop")]
async fn stop_turn(id: AgentId, task: TaskId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    chat::stop(&app, &member, id, task).await?;
    Ok(Outcome::default())
}
