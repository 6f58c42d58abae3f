#![expect(clippy::too_many_arguments, reason = "a server function takes one for each field of its form")]

use domain::{catalog::agents, publishing::partners};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, Result,
    cabinet::TeamPage,
    partners::{
        CreatedPartner, DEFAULT_CONCURRENT_TASKS, DEFAULT_MESSAGES_PER_MINUTE, DEFAULT_MONTHLY_TOKENS,
        DEFAULT_STORAGE_MIB, InvitedPartner, IssuedKey, NewPartner,
    },
};

use super::{
    connect::hand_out,
    fields::{AddressFields, AgentChoices, ExpiryField, LimitFields, ReferenceField},
    invitation,
};
use crate::{action::*, href::href, request::MemberRequest, screen::Screen, typed, ui::*};

pub async fn page(request: MemberRequest) -> Result<Screen> {
    let mut granted = Vec::new();
    if let Some(agent) = request.query.value("agent")? {
        granted.push((agent, agents::read(&request.app, &request.member, agent).await?.name));
    }
    let choices = AgentChoices::load(&request, granted).await?.ticking_a_sole_agent();
    Ok(Screen::new("New partner", move || {
        let team = request.team;
        let (search, choices) = (choices.search(&request), choices.show(team));
        view! {
            <Heading title="New partner" back=("Partners", href(team, TeamPage::Partners)) />
            <Panel title="Partner" lead="The next screen shows its key or invitation once, with code that calls.">
                {search}
                <Form action=CreatePartner::PATH submit="Issue key">
                    <Input label="Name" name="name" placeholder="The company that will call" autofocus=true />
                    <ReferenceField />
                    {choices}
                    <LimitFields
                        messages=DEFAULT_MESSAGES_PER_MINUTE
                        tasks=DEFAULT_CONCURRENT_TASKS
                        tokens=DEFAULT_MONTHLY_TOKENS
                        monthly_tasks=None
                        storage=DEFAULT_STORAGE_MIB
                    />
                    <AddressFields />
                    <ExpiryField />
                    <Choice
                        name="invite"
                        label="Let the partner fetch its key"
                        hint="You get a one-time invitation link to send, and never see the key."
                    />
                </Form>
            </Panel>
        }
    }))
}

#[server(prefix = "", endpoint = "partners/create")]
async fn create_partner(
    name: String,
    reference: String,
    #[server(default)] agents: Vec<AgentId>,
    messages_per_minute: String,
    concurrent_tasks: String,
    monthly_tokens: String,
    monthly_tasks: String,
    storage_mib: String,
    allowed_networks: String,
    push_origins: String,
    expires_at: String,
    #[server(default)] invite: bool,
) -> ActionResult {
    let request = member_request()?;
    if invite {
        request.context.require_public_host()?;
    }
    let new = NewPartner {
        name,
        slug: None,
        reference: Some(reference),
        agents,
        messages_per_minute: typed::optional_number("messages_per_minute", &messages_per_minute)?,
        concurrent_tasks: typed::optional_number("concurrent_tasks", &concurrent_tasks)?,
        monthly_tokens: typed::optional_number("monthly_tokens", &monthly_tokens)?,
        storage_mib: typed::optional_number("storage_mib", &storage_mib)?,
        monthly_tasks: typed::optional_number("monthly_tasks", &monthly_tasks)?,
        allowed_networks: typed::list(&allowed_networks),
        push_origins: typed::list(&push_origins),
        expires_at: typed::end_of_day("expires_at", &expires_at)?,
        invite,
    };
    let CreatedPartner { partner, key, invitation_url } = partners::create(&request.app, &request.member, new).await?;
    Ok(match invitation_url {
        Some(invitation_url) => invitation::hand_out(request.team, InvitedPartner { partner, invitation_url }),
        None => hand_out(&request, IssuedKey { partner, key: key.unwrap_or_default() }).await,
    })
}
