use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    CounterpartyId, Result,
    directory::{Approval, Approve, CounterpartyDetail, CounterpartySkill, Standing},
};

use super::{addressed, tab};
use crate::{
    action::*,
    islands::Tabs,
    outcome::Outcome,
    pages::{agents, review::*},
    screen::Screen,
    ui::*,
    visit::Visit,
};

pub async fn page(visit: Visit) -> Result<Screen> {
    let detail = addressed(&visit).await?;
    Ok(tab(detail.summary.clone(), "Card", move || {
        let trust = trust(&detail);
        let CounterpartyDetail { summary: known, card, skills, findings: found, endpoint, approval, .. } = detail;
        let reasons = (!known.reasons.is_empty()).then(|| {
            let (tone, headline) = match known.standing {
                Standing::Trusted | Standing::Pending => (Tone::Warn, "Calls go on as they were approved."),
                Standing::Blocked => (Tone::Bad, "Calls have stopped until a member approves."),
                Standing::Unavailable => (Tone::Bad, "It cannot be called."),
            };
            view! {
                <Notice tone>
                    <strong>{headline}</strong>
                    {bullets(known.reasons)}
                </Notice>
            }
        });
        let failure = known.check_error.map(|cause| {
            view! {
                <Notice tone=Tone::Warn>
                    <strong>"The last check failed. "</strong>
                    {cause}
                </Notice>
            }
        });
        let skill = |skill: CounterpartySkill| PlateSkill {
            deprecated: skill.tags.iter().any(|tag| tag == "deprecated"),
            name: skill.name,
            description: skill.description,
        };
        let (skills, endpoint) =
            (skills.into_iter().map(skill).collect::<Vec<_>>(), endpoint.map(|endpoint| endpoint.url));
        let found = if found.is_empty() { soft("Nothing is wrong with this card.") } else { findings(found) };
        view! {
            {reasons}
            {failure}
            {approval.map(|approval| approval_panel(known.id, approval))}
            <Panel title="Card">
                <Tabs name="Card" labels=vec!["Preview".into(), "JSON".into()]>
                    <Plate name=known.name description=known.description skills endpoint />
                    <Copyable what="card" text=format!("{card:#}") />
                </Tabs>
            </Panel>
            {trust}
            <Panel title="Findings">{found}</Panel>
        }
    }))
}

fn fingerprints(keys: &[String], none: &'static str) -> AnyView {
    let listed = keys
        .iter()
        .map(|key| {
            view! {
                <p>
                    <code>{key.clone()}</code>
                </p>
            }
        })
        .collect_view();
    if keys.is_empty() { soft(none) } else { listed.into_any() }
}

fn trust(detail: &CounterpartyDetail) -> AnyView {
    let known = &detail.summary;
    let speaks = detail.endpoint.as_ref().map(|endpoint| {
        fact("Speaks", format!("A2A {}{}", endpoint.revision, if endpoint.streaming { ", streaming" } else { "" }))
    });
    let fronts: Vec<_> = detail.agents.iter().map(|agent| link(&agent.name, agents::address(agent.id))).collect();
    let facts = vec![
        fact("Pinned origin", known.origin.clone()),
        fact("Pinned keys", fingerprints(&detail.pinned_keys, "None: the card is unsigned")),
        fact("Version", named(&known.version)),
        speaks.into_any(),
        fact("Your key for it", if known.has_key { "Stored" } else { "None" }),
        fact("Last checked", when(known.checked_at)),
        (!fronts.is_empty()).then(|| fact("Answers for", fronts)).into_any(),
    ];
    let lead =
        "Pinned when it was added. If the pinned key stops verifying the card, calls stop until a member approves.";
    view! {
        <Panel title="Trust" lead>
            <dl class="facts">{facts}</dl>
        </Panel>
    }
    .into_any()
}

fn approval_panel(id: CounterpartyId, Approval { token, diff, keys }: Approval) -> AnyView {
    let aside = verdict(&diff);
    view! {
        <Panel title="Waiting for approval" lead="From the card that was approved to the one last read." aside>
            {layered_diff(&diff)}
            <Form action=ApproveCounterparty::PATH submit="Approve this card">
                <Hidden name="id" value=id />
                <Hidden name="token" value=token />
                <Notice tone=Tone::Plain>
                    <p>
                        "Approving pins these keys. If they are new, confirm them with the counterparty by another \
                         channel."
                    </p>
                    {fingerprints(&keys, "None: the card would be accepted unsigned.")}
                </Notice>
            </Form>
        </Panel>
    }
    .into_any()
}

#[server(prefix = "/cabinet/do", endpoint = "counterparties/approve")]
async fn approve_counterparty(id: CounterpartyId, token: String) -> Reply {
    let Visit { app, member, .. } = visit()?;
    directory::approve(&app, &member, id, Approve { token }).await?;
    Ok(Outcome::toast("Card approved"))
}
