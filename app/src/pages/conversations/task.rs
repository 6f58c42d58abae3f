use domain::reports::{conversations, conversations::tasks};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result, TaskId,
    conversations::{Conversation, FollowUp, Task},
    tasks::TaskState,
};

use super::{LIST, caller, one::thread_address};
use crate::{
    action::*,
    islands::Poll,
    outcome::Outcome,
    pages::{agents, partners, turn},
    screen::Screen,
    ui::*,
    visit::Visit,
};

pub(super) fn address(task: TaskId) -> String {
    format!("{LIST}/tasks/{task}")
}

pub async fn page(visit: Visit) -> Result<Screen> {
    let task = tasks::read(&visit.app, &visit.member, visit.id("task")?).await?;
    let conversation = conversations::read(&visit.app, &visit.member, task.conversation).await?;
    Ok(Screen::new("Task", move || {
        let (id, state, facts) = (task.id, task.view.state, facts(&task, &conversation));
        let follow_up =
            |FollowUp { from_agent, text }| if from_agent { turn::answer(&[], &text, &[]) } else { turn::asked(text) };
        let exchange = view! {
            {turn::asked(task.question)}
            {task.follow_ups.into_iter().map(follow_up).collect_view()}
            {turn::answer(&task.view.remarks, &task.view.answer, &task.view.data)}
            {turn::ending(task.view.notice, task.view.cause)}
            {(state == TaskState::Working)
                .then(|| {
                    view! {
                        <div class="row hint">
                            <Poll />
                            "Answering"
                        </div>
                    }
                })}
        };
        let cancel = (!state.has_ended()).then(|| {
            view! {
                <Confirm button="Cancel task" title="Cancel this task?" action=CancelTask::PATH submit="Stop the task">
                    <Hidden name="id" value=id />
                    <p>
                        "The agent stops, and the caller is told that the task was cancelled. Tokens used so far \
                         still count."
                    </p>
                </Confirm>
            }
        });
        view! {
            <Heading title="Task" back=("Conversation", super::address(conversation.id)) badge=turn::state_badge(state)>
                {cancel}
            </Heading>
            <Panel title="Exchange">
                <div class="answer">{exchange}</div>
            </Panel>
            <Panel title="Details">{facts}</Panel>
        }
    }))
}

fn facts(task: &Task, conversation: &Conversation) -> AnyView {
    let who = match conversation.partner {
        Some(partner) => link(caller(conversation), partners::address(partner)),
        None => named(caller(conversation)),
    };
    let tokens = turn::tokens(task.view.input_tokens, task.view.output_tokens, task.view.estimated);
    let took =
        task.view.state.has_ended().then(|| fact("Took", words::millis(task.updated_at.0 - task.view.created_at.0)));
    view! {
        <dl class="facts">
            {fact("Caller", who)} {fact("Agent", link(&conversation.agent_name, agents::address(conversation.agent)))}
            {fact("Began", when(task.view.created_at))} {took}
            {fact("Tokens", if tokens.is_empty() { "None".into() } else { tokens })}
            {fact("Spend", words::dollars(task.cost))} {fact("Thread", link(&task.view.thread, thread_address(task)))}
            {fact("Task id", view! { <code>{task.id.to_string()}</code> })}
        </dl>
    }
    .into_any()
}

#[server(prefix = "/cabinet/do", endpoint = "tasks/cancel")]
async fn cancel_task(id: TaskId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    tasks::cancel(&app, &member, id).await?;
    Ok(Outcome::toast("Task cancelled"))
}
