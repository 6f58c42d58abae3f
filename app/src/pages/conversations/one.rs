//! One conversation, by task or by thread.

use domain::reports::{conversations, conversations::tasks};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    ConversationId, Result,
    conversations::{Conversation, MOST_COUNTED_TASKS, Task, TaskFilter, Thread},
    tasks::TaskState,
};

use super::{LIST, address, caller, narrowing, state_filter, task};
use crate::{
    action::*,
    islands::Poll,
    outcome::Outcome,
    pages::turn,
    query::Query,
    screen::{Answer, Screen},
    ui::*,
    visit::Visit,
};

const TABS: [(&str, &str); 2] = [("Tasks", ""), ("Threads", "/threads")];

async fn addressed(visit: &Visit) -> Result<Conversation> {
    conversations::read(&visit.app, &visit.member, visit.id("conversation")?).await
}

pub async fn tasks_page(visit: Visit) -> Result<Screen> {
    let conversation = addressed(&visit).await?;
    let Visit { app, member, query, .. } = visit;
    let wanted = TaskFilter { thread: query.value("thread")?, state: query.value("state")? };
    let found = tasks::list(&app, &member, conversation.id, &wanted, &query.page()).await?;
    Ok(tab(conversation, "Tasks", move || {
        let mut filters = vec![state_filter(&query)];
        filters.extend(wanted.thread.map(|_| narrowing(&query, "Thread", "thread", "One thread".into())));
        let columns = &["Asked", "State", "Tokens", "Spend", "When"];
        let mut polls = true;
        Listing { query: &query, of: "messages and answers", columns, filters, empty: no_tasks() }.show(found, |task| {
            // One poll brings the whole page up to date.
            let poll =
                (task.view.state == TaskState::Working && std::mem::take(&mut polls)).then(|| view! { <Poll /> });
            let state = view! { <div class="row">{turn::state_badge(task.view.state)}{poll}</div> }.into_any();
            let tokens = words::number(task.view.input_tokens + task.view.output_tokens).into_any();
            let summary = summary(&task, task::address(task.id));
            Row::new(
                task.id,
                [summary, state, tokens, words::dollars(task.cost).into_any(), when(task.view.created_at)],
            )
        })
    }))
}

pub async fn threads_page(visit: Visit) -> Result<Screen> {
    let conversation = addressed(&visit).await?;
    let Visit { app, member, query, .. } = visit;
    let found = tasks::threads(&app, &member, conversation.id, &query.page()).await?;
    Ok(tab(conversation, "Threads", move || {
        let columns = &["Last asked", "Tasks", "State", "When"];
        let listing = Listing { query: &query, of: "threads' last tasks", columns, filters: vec![], empty: no_tasks() };
        listing.show(found, |Thread { id, tasks, latest }| {
            let count = words::number(tasks) + if tasks < MOST_COUNTED_TASKS { "" } else { "+" };
            let summary = summary(&latest, thread_address(&latest));
            Row::new(id, [summary, count.into_any(), turn::state_badge(latest.view.state), when(latest.updated_at)])
        })
    }))
}

pub(super) fn thread_address(task: &Task) -> String {
    address(task.conversation) + &Query::default().with("thread", Some(&task.view.thread))
}

fn summary(task: &Task, address: String) -> AnyView {
    let outcome = task.view.cause.as_ref().unwrap_or(&task.view.answer);
    subject(if task.question.is_empty() { "An empty message" } else { &task.question }, Some(address), outcome)
}

fn no_tasks() -> AnyView {
    view! {
        <Empty glyph=Glyph::Conversation title="No tasks are kept" text="They were older than the team's retention." />
    }
    .into_any()
}

fn tab(conversation: Conversation, name: &'static str, list: impl FnOnce() -> AnyView + Send + 'static) -> Screen {
    let (id, title) = (conversation.id, caller(&conversation));
    Screen::new(format!("{title} · {}", conversation.agent_name), move || {
        let lead = format!("{} with “{}”.", words::count(conversation.tasks, "task"), conversation.agent_name);
        view! {
            <Heading title lead back=("Conversations", LIST.into())>
                <a class="button" href=format!("{}/export", address(id)) download="">
                    "Export"
                </a>
                <Confirm
                    button="Erase"
                    title="Erase this conversation?"
                    action=EraseConversation::PATH
                    submit="Erase conversation"
                >
                    <Hidden name="id" value=id />
                    <p>
                        "Every message and answer in it is deleted for good, and running tasks are cancelled. The \
                         spend is kept."
                    </p>
                </Confirm>
            </Heading>
            {page_tabs(&address(id), &TABS, name)}
            {list()}
        }
    })
}

pub async fn export(visit: Visit) -> Result<Answer> {
    let id = visit.id("conversation")?;
    let pieces = conversations::export(&visit.app, &visit.member, id).await?;
    Ok(Answer::file(format!("conversation-{id}.json"), "application/json", pieces))
}

#[server(prefix = "/cabinet/do", endpoint = "conversations/erase")]
async fn erase_conversation(id: ConversationId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    conversations::erase(&app, &member, id).await?;
    Ok(Outcome::toast("Conversation erased").go_to(LIST))
}
