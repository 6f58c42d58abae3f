//! What partners and visitors asked, and what they were told.

mod erase;
mod found;
pub mod one;
pub mod task;

use domain::reports::conversations;
use leptos::prelude::*;
use types::{
    PageQuery, Result, TeamId,
    cabinet::TeamPage,
    conversations::{Conversation, ConversationFilter, VISITORS},
    tasks::{ConversationKind, TaskState},
};

use super::turn;
use crate::{href::href, query::Query, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let wanted = ConversationFilter {
        agent: query.value("agent")?,
        partner: query.value("partner")?,
        kind: query.value("kind")?,
        state: query.value("state")?,
    };
    let listed = conversations::list(&app, &member, &wanted, &query.page()).await?;
    let task_page = PageQuery { cursor: query.get(found::CURSOR).map(Into::into), ..query.page() };
    let tasks = match task_page.search {
        Some(_) => Some(conversations::search(&app, &member, &wanted, &task_page).await?),
        None => None,
    };
    let mut narrowed = Vec::new();
    if let Some(agent) = wanted.agent {
        narrowed.push(("Agent", "agent", domain::catalog::agents::read(&app, &member, agent).await?.name));
    }
    if let Some(partner) = wanted.partner {
        narrowed.push(("Partner", "partner", domain::publishing::partners::read(&app, &member, partner).await?.name));
    }

    Ok(Screen::new("Conversations", move || {
        let kinds = or_any(
            "Partners and visitors",
            [
                ("partner", "Partners"),
                ("visitor", VISITORS),
                ("owner", "Your own chats"),
                ("rehearsal", "Your chats as a partner"),
            ],
        );
        let mut filters = vec![filter(&query, "Kind", "kind", kinds), state_filter(&query)];
        filters.extend(narrowed.into_iter().map(|(label, name, chosen)| narrowing(&query, label, name, chosen)));
        let empty = view! {
            <Empty
                glyph=Glyph::Conversation
                title="No partner has called yet"
                text="Each partner gets one conversation with each agent that it calls."
            >
                <a class="button primary" href=href(team, TeamPage::Partners)>
                    "Go to Partners"
                </a>
                <a class="button quiet" href=href(team, TeamPage::Conversations).with("kind", "owner")>
                    "See your own chats"
                </a>
            </Empty>
        };
        let columns = &["Caller", "Agent", "Tasks", "Last call"];
        let listing =
            Listing { query: &query, of: "names, messages and answers", columns, filters, empty: empty.into_any() };
        let no_match = if tasks.is_some() { || ().into_any() } else { no_match as fn() -> AnyView };
        let list = listing.show_or(no_match, listed, |conversation| row(team, conversation));
        view! {
            <Heading title="Conversations" lead="One for each partner and agent, and one for each agent's website visitors." />
            {list}
            {tasks.map(|tasks| found::panel(team, &query, tasks))}
        }
    }))
}

/// A filter that a link set, which can only be kept or taken off.
fn narrowing(query: &Query, label: &'static str, name: &'static str, chosen: String) -> AnyView {
    filter(query, label, name, or_any(&format!("Any {name}"), [(query.get(name).unwrap_or_default(), chosen)]))
}

fn state_filter(query: &Query) -> AnyView {
    let states = [
        TaskState::Working,
        TaskState::InputRequired,
        TaskState::Completed,
        TaskState::Failed,
        TaskState::Canceled,
        TaskState::Rejected,
    ];
    filter(
        query,
        "State",
        "state",
        or_any("Any state", states.map(|state| (wire_name(state), turn::state_name(state)))),
    )
}

fn caller(conversation: &Conversation) -> String {
    match conversation.kind {
        ConversationKind::Partner => conversation.partner_name.clone().unwrap_or_default(),
        ConversationKind::Visitor => VISITORS.into(),
        ConversationKind::Owner => "You".into(),
        ConversationKind::Rehearsal => "You, as a partner".into(),
    }
}

fn agent_link(team: TeamId, conversation: &Conversation) -> AnyView {
    match conversation.agent_deleted {
        true => named(format!("{} (deleted)", conversation.agent_name)),
        false => link(&conversation.agent_name, href(team, TeamPage::Agent(conversation.agent))),
    }
}

fn row(team: TeamId, conversation: Conversation) -> Row {
    let who = subject(caller(&conversation), Some(href(team, TeamPage::Conversation(conversation.id))), "");
    let agent = agent_link(team, &conversation);
    Row::new(
        conversation.id,
        [who, agent, words::number(conversation.tasks).into_any(), when(conversation.last_active_at)],
    )
}
