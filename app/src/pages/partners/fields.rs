//! The fields that a new partner and an existing one share.

use leptos::prelude::*;
use types::{AgentId, PageQuery, Result, TeamId, agents::AgentFilter, cabinet::TeamPage};

use crate::{href::href, islands::Filters, request::MemberRequest, ui::*};

/// The agents to tick: those that are granted, and then a page of the team's others.
pub struct AgentChoices {
    granted: Vec<(AgentId, String)>,
    others: Vec<(AgentId, String)>,
    has_more: bool,
    /// The ticks are not stored anywhere.
    is_suggestion: bool,
}

impl AgentChoices {
    pub async fn load(
        MemberRequest { app, member, query, .. }: &MemberRequest,
        granted: Vec<(AgentId, String)>,
    ) -> Result<Self> {
        let filter = AgentFilter { archived: Some(false), ..AgentFilter::default() };
        let found =
            domain::catalog::agents::list(app, member, &filter, &PageQuery { cursor: None, ..query.page() }).await?;
        let others = found.items.into_iter().filter(|agent| granted.iter().all(|(id, _)| *id != agent.id));
        let others = others.map(|agent| (agent.id, agent.name)).collect();
        Ok(Self {
            granted,
            others,
            is_suggestion: false,
            has_more: found.next_cursor.is_some() || query.get("search").is_some(),
        })
    }

    /// Ticks the team's agent if it has only one.
    pub fn ticking_a_sole_agent(mut self) -> Self {
        if self.granted.is_empty() && self.others.len() == 1 && !self.has_more {
            self.granted.append(&mut self.others);
            self.is_suggestion = true;
        }
        self
    }

    /// For a team with more agents than fit. It is a form itself, so it goes outside the partner's form.
    pub fn search(&self, request: &MemberRequest) -> Option<AnyView> {
        let field = search_field(&request.query, "Search agents that are not listed".into());
        let kept =
            request.query.get("agent").map(|agent| view! { <Hidden name="agent" value=agent.to_owned() /> }.into_any());
        self.has_more.then(|| view! { <Filters>{field}{kept}</Filters> }.into_any())
    }

    pub fn show(self, team: TeamId) -> AnyView {
        let choices = if self.granted.is_empty() && self.others.is_empty() && !self.has_more {
            let agents = href(team, TeamPage::Agents);
            view! { <p class="soft">"The team has no agent yet. "<a href=agents>"Create one"</a>"."</p> }.into_any()
        } else {
            let choice = |checked| {
                move |(id, label): (AgentId, String)| {
                    view! { <Choice name="agents[]" value=id.to_string() label checked /> }
                }
            };
            let choices = self.granted.into_iter().map(choice(true)).chain(self.others.into_iter().map(choice(false)));
            view! {
                <div class="choices" data-suggested=self.is_suggestion>
                    {choices.collect_view()}
                </div>
            }
            .into_any()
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
pub fn ReferenceField(#[prop(optional)] value: String) -> impl IntoView {
    view! {
        <Input
            label="Reference"
            name="reference"
            value
            hint="Optional, such as a customer number. An upstream agent gets it with each call, in the header \
            Doorplate-Caller-Reference. At most 200 printable ASCII characters."
        />
    }
}

#[component]
pub fn LimitFields(messages: i64, tasks: i64, tokens: i64, monthly_tasks: Option<i64>, storage: i64) -> impl IntoView {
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
            <Input
                label="Tasks a month"
                name="monthly_tasks"
                value=monthly_tasks.map(words::number).unwrap_or_default()
                placeholder="No cap"
                inputmode="numeric"
            />
            <Input label="Storage in MiB" name="storage_mib" value=words::number(storage) inputmode="numeric" />
        </div>
    }
}

#[component]
pub fn AddressFields(#[prop(optional)] networks: Vec<String>, #[prop(optional)] origins: Vec<String>) -> impl IntoView {
    view! {
        <div class="columns">
            <TextArea
                label="Allowed networks"
                name="allowed_networks"
                value=networks.join("\n")
                rows=2
                placeholder="Anywhere"
                hint="One address or network on each line, such as 203.0.113.0/24. Its key, its tokens and its page work only from these."
            />
            <TextArea
                label="Push origins"
                name="push_origins"
                value=origins.join("\n")
                rows=2
                placeholder="None"
                hint="One on each line, such as https://hooks.example.com. Its push notifications may go only to these."
            />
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
