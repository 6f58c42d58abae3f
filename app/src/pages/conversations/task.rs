use domain::{
    reports::{conversations, conversations::tasks},
    tasks::Download,
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    FileId, Result, TaskId, TeamId,
    cabinet::TeamPage,
    conversations::{Conversation, FollowUp, Task},
    tasks::TaskState,
};

use super::{agent_link, caller, one::thread_address};
use crate::{
    action::*,
    href::href,
    islands::Poll,
    page_update::PageUpdate,
    pages::{deliveries, turn},
    request::MemberRequest,
    screen::{PageResponse, Screen},
    ui::*,
};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest, id: TaskId) -> Result<Screen> {
    let task = tasks::read(&app, &member, id).await?;
    let conversation = conversations::read(&app, &member, task.conversation).await?;
    let pushed = tasks::deliveries(&app, &member, id, &query.page()).await?;
    Ok(Screen::new("Task", move || {
        let (state, facts) = (task.view.state, facts(team, &task, &conversation));
        let follow_up =
            |FollowUp { from_agent, text }| if from_agent { turn::answer(&[], &text, &[]) } else { turn::asked(text) };
        let exchange = view! {
            {turn::asked(task.question)}
            {task.follow_ups.into_iter().map(follow_up).collect_view()}
            {turn::files(Some((team, id)), &task.view.files_from_caller)}
            {turn::artifacts(team, id, &task.view)}
            {turn::warnings(&task.view.model.warnings)}
            {turn::ending(state, task.view.notice, task.view.cause)}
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
        let back = ("Conversation", href(team, TeamPage::Conversation(conversation.id)));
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
        let pushed = (!pushed.items.is_empty()).then(|| {
            let list = deliveries::list(&query, pushed);
            view! { <Panel title="Push notifications">{list}</Panel> }
        });
        view! {
            <Heading title="Task" back badge=turn::state_badge(state)>
                {cancel}
            </Heading>
            <Panel title="Exchange">
                <div class="answer">{exchange}</div>
            </Panel>
            {pushed}
            <Panel title="Details">{facts}</Panel>
        }
    }))
}

pub async fn file(MemberRequest { app, member, .. }: MemberRequest, id: TaskId, file: FileId) -> Result<PageResponse> {
    let Download { name, bytes } = tasks::download(&app, &member, id, file).await?;
    // Not the file's own media type, so that no browser can take it for a page.
    Ok(PageResponse::file(name, "application/octet-stream", futures::stream::iter([Ok(bytes)])))
}

fn facts(team: TeamId, task: &Task, conversation: &Conversation) -> AnyView {
    let who = match conversation.partner {
        Some(partner) => link(caller(conversation), href(team, TeamPage::Partner(partner))),
        None => named(caller(conversation)),
    };
    let agent = agent_link(team, conversation);
    let thread = link(&task.view.thread, thread_address(team, task));
    let tokens = turn::tokens(&task.view);
    let took =
        task.view.state.has_ended().then(|| fact("Took", words::millis(task.updated_at.0 - task.view.created_at.0)));
    view! {
        <dl class="facts">
            {fact("Caller", who)} {fact("Agent", agent)}
            {fact("Began", when(task.view.created_at))} {took}
            {fact("Tokens", if tokens.is_empty() { "None".into() } else { tokens })}
            {fact("Spend", words::dollars(task.cost))} {fact("Thread", thread)}
            {fact("Task id", view! { <code>{task.id.to_string()}</code> })}
        </dl>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "tasks/cancel")]
async fn cancel_task(id: TaskId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    tasks::cancel(&app, &member, id).await?;
    Ok(PageUpdate::toast("Task cancelled"))
}
