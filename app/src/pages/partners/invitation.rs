//! A link with which the partner fetches its own key.

use domain::publishing::partners::invitations;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    PartnerId, TeamId,
    cabinet::TeamPage,
    partners::{InvitedPartner, NewPartnerInvitation, Partner},
};

use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, ui::*};

const LINK_SLOT: &str = "partner-invitation";

pub(super) fn slot(partner: &Partner) -> AnyView {
    let live = partner.invitation_expires_at.iter().map(ToString::to_string).collect();
    view! { <Slot name=LINK_SLOT live /> }.into_any()
}

/// `page` is the address of the partner's own page.
pub(super) fn panel(partner: &Partner, page: String) -> AnyView {
    let (id, has_key, open) = (partner.id, partner.has_key, partner.invitation_expires_at);
    let lifetimes = options([(604_800, "7 days"), (86_400, "24 hours"), (3_600, "1 hour"), (2_592_000, "30 days")]);
    let overlaps =
        options([(86_400, "For 24 hours"), (604_800, "For 7 days"), (2_592_000, "For 30 days"), (0, "Not at all")]);
    let overlap = has_key.then(|| {
        view! {
            <Select
                label="Once it is used, the present key goes on working"
                name="overlap_seconds"
                options=overlaps
                hint="Until then the present key works. If that has leaked, rotate it first."
            />
        }
    });
    let withdraw = open.map(|until| {
        let text = format!("It has not been used, and expires on {} (UTC).", day_name(until));
        view! {
            <Setting title="Open invitation" text>
                <Confirm
                    button="Withdraw"
                    title="Withdraw this invitation?"
                    action=WithdrawInvitation::PATH
                    submit="Withdraw invitation"
                >
                    <Hidden name="id" value=id />
                    <p>"Its link stops working."</p>
                </Confirm>
            </Setting>
        }
    });
    view! {
        <Panel
            title="Partner page"
            lead="The partner signs in here with its key, to see its agents, limits and tasks and to rotate the key."
        >
            <Copyable what="address of the partner page" text=page />
            {withdraw}
            <Setting title="Invite" text="A link that gives the partner a new key, once. You never see that key.">
                <FormDialog
                    button=if open.is_some() { "Invite again" } else { "Invite" }
                    look=Look::Plain
                    title="Invite this partner"
                    action=InvitePartner::PATH
                    submit="Get invitation link"
                >
                    <Hidden name="id" value=id />
                    {open.map(|_| view! { <p>"The open invitation stops working."</p> })}
                    <Select label="Expires after" name="expires_in_seconds" options=lifetimes />
                    {overlap}
                </FormDialog>
            </Setting>
        </Panel>
    }
    .into_any()
}

/// Leads to the partner's Connect tab, and shows the link there.
pub(super) fn hand_out(team: TeamId, InvitedPartner { partner, invitation_url }: InvitedPartner) -> PageUpdate {
    let of = partner.invitation_expires_at.map(|until| until.to_string()).unwrap_or_default();
    PageUpdate::default().go_to(href(team, TeamPage::PartnerConnect(partner.id))).inserting(LINK_SLOT, || {
        view! {
            <ShownOnce what="invitation link" secret=invitation_url of>
                <p class="hint">"Send it to the partner. Whoever opens it and presses its button gets the key."</p>
            </ShownOnce>
        }
    })
}

#[server(prefix = "", endpoint = "partners/invite")]
async fn invite_partner(id: PartnerId, expires_in_seconds: i64, overlap_seconds: Option<i64>) -> ActionResult {
    let MemberRequest { app, member, team, context, .. } = member_request()?;
    context.require_public_host()?;
    let new = NewPartnerInvitation { expires_in_seconds: Some(expires_in_seconds), overlap_seconds };
    Ok(hand_out(team, invitations::issue(&app, &member, id, new).await?))
}

#[server(prefix = "", endpoint = "partners/withdraw-invitation")]
async fn withdraw_invitation(id: PartnerId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    invitations::withdraw(&app, &member, id).await?;
    Ok(PageUpdate::toast("Invitation withdrawn"))
}
