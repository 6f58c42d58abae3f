//! Erasing a conversation, or one of its threads.

use domain::{reports::conversations, store::db::Scrub};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    ConversationId,
    cabinet::TeamPage,
    conversations::{Conversation, Erasure},
};

use super::caller;
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, ui::*};

pub(super) struct Erasable {
    pub tasks: i64,
    /// None for all threads.
    pub thread: Option<String>,
}

impl Erasable {
    pub fn whole(conversation: &Conversation) -> Self {
        Self { tasks: conversation.tasks, thread: None }
    }

    pub fn button(self, conversation: &Conversation) -> AnyView {
        let (id, tasks) = (conversation.id, words::count(self.tasks, "task"));
        let between = format!("“{}” and “{}”", caller(conversation), conversation.agent_name);
        let (button, what, scope) = match self.thread {
            Some(_) => {
                ("Erase thread", "thread", format!("this thread's {tasks}. The other threads between {between} stay"))
            }
            None => {
                ("Erase", "conversation", format!("{tasks}: every thread between {between}, whatever the list shows"))
            }
        };
        let (title, submit) = (format!("Erase this {what}?"), format!("Erase {what}"));
        view! {
            <Confirm button title action=EraseConversation::PATH submit>
                <Hidden name="id" value=id />
                {self.thread.map(|thread| view! { <Hidden name="thread" value=thread /> })}
                <p>{format!("This deletes {scope}.")}</p>
                <p>"Running tasks are cancelled, and the spend is kept. This cannot be undone."</p>
            </Confirm>
        }
        .into_any()
    }
}

#[server(prefix = "", endpoint = "conversations/erase")]
async fn erase_conversation(id: ConversationId, thread: Option<String>) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let toast = if thread.is_some() { "Thread erased" } else { "Conversation erased" };
    let toast = match conversations::erase(&app, &member, id, Erasure { thread }).await? {
        Scrub::Done => toast.into(),
        Scrub::Pending => format!("{toast}. Its text leaves the disk when the running backup ends."),
    };
    let has_other_threads = conversations::read(&app, &member, id).await.is_ok();
    let next = if has_other_threads { TeamPage::ConversationThreads(id) } else { TeamPage::Conversations };
    Ok(PageUpdate::toast(toast).go_to(href(team, next)))
}
