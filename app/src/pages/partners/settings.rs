#![expect(clippy::too_many_arguments, reason = "a server function takes one for each field of its form")]

use domain::publishing::partners;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, PartnerId, Result,
    cabinet::TeamPage,
    partners::{Partner, PartnerPatch},
};

use super::{
    fields::{AddressFields, AgentChoices, ExpiryField, LimitFields, ReferenceField},
    read, tab,
};
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, typed, ui::*};

pub async fn page(request: MemberRequest, id: PartnerId) -> Result<Screen> {
    let partner = read(&request, id).await?;
    let granted = partner.agents.iter().copied().zip(partner.agent_names.clone()).collect();
    let choices = AgentChoices::load(&request, granted).await?;
    Ok(tab(request.team, &partner.clone(), "Settings", move || {
        let (search, choices, status) = (choices.search(&request), choices.show(request.team), status_panel(&partner));
        partner.revoked_at.is_none().then(|| {
            view! {
                <Panel title="Access and limits" lead="A partner at one of its limits is refused, and slows no other.">
                    {search}
                    <Form action=UpdatePartner::PATH submit="Save changes">
                        <Hidden name="id" value=partner.id />
                        <Input label="Name" name="name" value=partner.name />
                        <ReferenceField value=partner.reference.unwrap_or_default() />
                        {choices}
                        <LimitFields
                            messages=partner.messages_per_minute
                            tasks=partner.concurrent_tasks
                            tokens=partner.monthly_tokens
                            monthly_tasks=partner.monthly_tasks
                            storage=partner.storage_mib
                        />
                        <AddressFields networks=partner.allowed_networks origins=partner.push_origins />
                    </Form>
                </Panel>
                {status}
            }
        })
    }))
}

fn status_panel(partner: &Partner) -> AnyView {
    let (id, paused, name) = (partner.id, partner.paused, partner.name.clone());
    let last_day = partner.expires_at.map(|time| time.utc().date_naive().to_string());
    let expiry = last_day
        .as_ref()
        .map_or("The key does not expire.".into(), |day| format!("The key's last day is {day}, in UTC."));
    view! {
        <Panel title="Status">
            <Switch
                title="Paused"
                action=PausePartner::PATH
                on=paused
                text="The key is refused until you resume it. Running tasks end."
            >
                <Hidden name="id" value=id />
            </Switch>
            <Setting title="Expiry" text=expiry>
                <FormDialog
                    button="Change"
                    look=Look::Plain
                    title="Change the expiry"
                    action=SetExpiry::PATH
                    submit="Save expiry"
                >
                    <Hidden name="id" value=id />
                    <ExpiryField value=last_day.unwrap_or_default() />
                </FormDialog>
            </Setting>
            <Setting title="Revoke" text="Ends the key for good. Conversations and spend stay on record.">
                <Confirm button="Revoke" title="Revoke this key?" action=RevokePartner::PATH submit="Revoke key">
                    <Hidden name="id" value=id />
                    <p>
                        <strong>
                            <bdi>{name}</bdi>
                        </strong>
                        " is refused from its next call, and its running tasks end. This cannot be undone."
                    </p>
                </Confirm>
            </Setting>
        </Panel>
    }
    .into_any()
}

async fn patch(id: PartnerId, patch: PartnerPatch, toast: &str) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    partners::update(&app, &member, id, patch).await?;
    Ok(PageUpdate::toast(toast))
}

#[server(prefix = "", endpoint = "partners/update")]
async fn update_partner(
    id: PartnerId,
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
) -> ActionResult {
    let changes = PartnerPatch {
        name: Some(name),
        reference: Some(reference),
        agents: Some(agents),
        messages_per_minute: Some(typed::number("messages_per_minute", &messages_per_minute)?),
        concurrent_tasks: Some(typed::number("concurrent_tasks", &concurrent_tasks)?),
        monthly_tokens: Some(typed::number("monthly_tokens", &monthly_tokens)?),
        storage_mib: Some(typed::number("storage_mib", &storage_mib)?),
        monthly_tasks: Some(typed::optional_number("monthly_tasks", &monthly_tasks)?),
        allowed_networks: Some(typed::list(&allowed_networks)),
        push_origins: Some(typed::list(&push_origins)),
        ..PartnerPatch::default()
    };
    patch(id, changes, "Partner saved").await
}

#[server(prefix = "", endpoint = "partners/pause")]
async fn pause_partner(id: PartnerId, on: bool) -> ActionResult {
    patch(
        id,
        PartnerPatch { paused: Some(on), ..PartnerPatch::default() },
        if on { "Partner paused" } else { "Partner resumed" },
    )
    .await
}

#[server(prefix = "", endpoint = "partners/expiry")]
async fn set_expiry(id: PartnerId, expires_at: String) -> ActionResult {
    let expires_at = Some(typed::end_of_day("expires_at", &expires_at)?);
    patch(id, PartnerPatch { expires_at, ..PartnerPatch::default() }, "Expiry saved").await
}

#[server(prefix = "", endpoint = "partners/revoke")]
async fn revoke_partner(id: PartnerId) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    partners::revoke(&app, &member, id).await?;
    Ok(PageUpdate::toast("Key revoked").go_to(href(team, TeamPage::Partners)))
}
