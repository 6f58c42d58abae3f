//! The fields that a new partner and an existing one share.

use leptos::prelude::*;
use types::{AgentId, PageQuery, Result, agents::AgentFilter};

use crate::{islands::Filters, ui::*, visit::Visit};

/// The agents to tick: those that are granted, and then a page of the team's others.
pub struct AgentChoices {
    granted: Vec<(AgentId, String)>,
    others: Vec<(AgentId, String)>,
    has_more: bool,
}

impl AgentChoices {
    pub async fn load(Visit { app, member, query, .. }: &Visit, granted: Vec<(AgentId, String)>) -> Result<Self> {
        let filter = AgentFilter { archived: Some(false), ..AgentFilter::default() };
        let found =
            domain::catalog::agents::list(app, member, &filter, &PageQuery { cursor: None, ..query.page() }).await?;
        let others = found.items.into_iter().filter(|agent| granted.iter().all(|(id, _)| *id != agent.id));
        let others = others.map(|agent| (agent.id, agent.name)).collect();
        Ok(Self { granted, others, has_more: found.next_cursor.is_some() || query.get("search").is_some() })
    }

    /// A new partner of a team with one agent can only mean that one.
    pub fn ticking_a_sole_agent(mut self) -> Self {
        if self.granted.is_empty() && self.others.len() == 1 && !self.has_more {
            self.granted.append(&mut self.others);
        }
        self
    }

    /// For a team with more agents than fit. It goes before the form, since it is one itself.
    pub fn search(&self, visit: &Visit) -> Option<AnyView> {
        let field = search_field(&visit.query, "Search agents that are not listed".into());
        let kept =
            visit.query.get("agent").map(|agent| view! { <Hidden name="agent" value=agent.to_owned() /> }.into_any());
        self.has_more.then(|| view! { <Filters>{field}{kept}</Filters> }.into_any())
    }

    pub fn show(self) -> AnyView {
        let choices = if self.granted.is_empty() && self.others.is_empty() && !self.has_more {
            view! { <p class="soft">"The team has no agent yet. "<a href="/cabinet/agents">"Create one"</a>"."</p> }
                .into_any()
        } else {
            let choice = |checked| {
                move |(id, label): (AgentId, String)| {
                    view! { <Choice name="agents[]" value=id.to_string() label checked /> }
                }
            };
            let choices = self.granted.into_iter().map(choice(true)).chain(self.others.into_iter().map(choice(false)));
            view! { <div class="choices">{choices.collect_view()}</div> }.into_any()
        };
        view! {
            <Group label="May call" name="agents">
                {choices}
            </Group>
        }
        .into_any()
    }
}

#[component]
pub fn LimitFields(messages: i64, tasks: i64, tokens: i64) -> impl IntoView {
    view! {
        <div class="columns narrow">
            <Input
                label="Messages a minute"
                name="messages_per_minute"
                value=words::number(messages)
                inputmode="numeric"
            />
            <Input label="Tasks at once" name="concurrent_tasks" value=words::number(tasks) inputmode="numeric" />
            <Input label="Tokens a month" name="monthly_tokens" value=words::number(tokens) inputmode="numeric" />
        </div>
    }
}

#[component]
pub fn ExpiryField(#[prop(optional)] value: String) -> impl IntoView {
    view! {
        <Input
            label="Last day"
            name="expires_at"
            kind="date"
            value
            hint="The key stops working at the end of this day, in UTC. Leave it empty for a key that does not expire."
        />
    }
}
