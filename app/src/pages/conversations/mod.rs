//! What partners asked, and what they were told.

pub mod one;
pub mod task;

use domain::reports::conversations;
use leptos::prelude::*;
use types::{
    Result, TeamId,
    cabinet::TeamPage,
    conversations::{Conversation, ConversationFilter},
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
    let found = conversations::list(&app, &member, &wanted, &query.page()).await?;
    let mut narrowed = Vec::new();
    if let Some(agent) = wanted.agent {
        narrowed.push(("Agent", "agent", domain::catalog::agents::read(&app, &member, agent).await?.name));
    }
    if let Some(partner) = wanted.partner {
        narrowed.push(("Partner", "partner", domain::publishing::partners::read(&app, &member, partner).await?.name));
    }

    Ok(Screen::new("Conversations", move || {
        let kinds = or_any("With partners", [("owner", "Your own chats"), ("rehearsal", "Your chats as a partner")]);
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
        let list = Listing { query: &query, of: "partners and agents", columns, filters, empty: empty.into_any() }
            .show(found, |conversation| row(team, conversation));
        view! {
            <Heading title="Conversations" lead="One for each partner and agent, apart from your own chats." />
            {list}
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
        ConversationKind::Owner => "You".into(),
        ConversationKind::Rehearsal => "You, as a partner".into(),
    }
}

fn row(team: TeamId, conversation: Conversation) -> Row {
    let who = subject(caller(&conversation), Some(href(team, TeamPage::Conversation(conversation.id))), "");
    let agent = link(conversation.agent_name, href(team, TeamPage::Agent(conversation.agent)));
    Row::new(
        conversation.id,
        [who, agent, words::number(conversation.tasks).into_any(), when(conversation.last_active_at)],
    )
}
