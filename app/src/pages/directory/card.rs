use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    CounterpartyId, Result, TeamId,
    cabinet::TeamPage,
    cards::{CardPreview, CardSkill},
    directory::{Approval, Approve, CounterpartyDetail, CounterpartySkill, Standing},
};

use super::{read, tab};
use crate::{
    action::*, href::href, islands::Tabs, page_update::PageUpdate, pages::review::*, request::MemberRequest,
    screen::Screen, ui::*,
};

pub async fn page(request: MemberRequest, id: CounterpartyId) -> Result<Screen> {
    let detail = read(&request, id).await?;
    let team = request.team;
    Ok(tab(team, detail.summary.clone(), "Card", move || {
        let trust = trust(team, &detail);
        let CounterpartyDetail { summary: known, card, skills, findings: found, endpoint, approval, .. } = detail;
        let reasons = (!known.reasons.is_empty()).then(|| {
            let (tone, headline) = match known.standing {
                Standing::Trusted | Standing::Pending => (Tone::Warn, "Calls go on as they were approved."),
                Standing::Blocked => (Tone::Bad, "No calls are made until a member approves."),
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
        let skill = |skill: CounterpartySkill| CardSkill {
            deprecated: skill.tags.iter().any(|tag| tag == "deprecated"),
            name: skill.name,
            description: skill.description,
            tags: skill.tags,
            ..CardSkill::default()
        };
        let preview = CardPreview {
            name: known.name,
            description: known.description,
            skills: skills.into_iter().map(skill).collect(),
            endpoint: endpoint.map(|endpoint| endpoint.url),
            ..CardPreview::default()
        };
        let listed = card["supportedInterfaces"][0]["url"].as_str().or(card["url"].as_str());
        let unapproved = listed.filter(|_| approval.is_some()).map(String::from);
        let found = if found.is_empty() { soft("Nothing is wrong with this card.") } else { findings(found) };
        view! {
            {reasons}
            {failure}
            {approval.map(|approval| approval_panel(known.id, approval))}
            <Panel title="Card">
                <Tabs name="Card" labels=vec!["Preview".into(), "JSON".into()]>
                    <CardSummary card=preview unapproved />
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

fn trust(team: TeamId, detail: &CounterpartyDetail) -> AnyView {
    let known = &detail.summary;
    let speaks = detail.endpoint.as_ref().map(|endpoint| {
        let streaming = if endpoint.streaming { ", streaming" } else { "" };
        fact("Speaks", format!("A2A {} over {}{streaming}", endpoint.revision, endpoint.transport))
    });
    let alternatives = detail.endpoint.as_ref().map(|endpoint| endpoint.alternatives.join(", "));
    let alternatives = alternatives.filter(|listed| !listed.is_empty()).map(|listed| fact("Falls back to", listed));
    let fronts: Vec<_> =
        detail.agents.iter().map(|agent| link(&agent.name, href(team, TeamPage::Agent(agent.id)))).collect();
    let facts = vec![
        fact("Pinned origin", known.origin.clone()),
        fact("Pinned keys", fingerprints(&detail.pinned_keys, "None: only its origin is pinned")),
        fact("Version", named(&known.version)),
        speaks.into_any(),
        alternatives.into_any(),
        detail.endpoint_override.clone().map(|endpoint| fact("Endpoint set by your team", endpoint)).into_any(),
        detail.own.then(|| fact("Run by", "Your team")).into_any(),
        match &detail.oauth {
            Some(oauth) => fact("OAuth client", format!("{} at {}", oauth.client_id, oauth.token_url)),
            None => fact("Your key for it", if known.has_key { "Stored" } else { "None" }),
        },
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
    // What waits need not be a change: a first card can wait, and so does a good one that follows a bad one.
    let has_changes = !diff.changes.is_empty();
    let lead = match has_changes {
        true => "From what was accepted so far to the card last read.",
        false => "The card last read waits for the reason given above.",
    };
    let aside = has_changes.then(|| verdict(&diff)).into_any();
    let pinning = match keys.is_empty() {
        true => "Approving accepts the card as unsigned, and pins only its origin.",
        false => "Approving pins these keys. If they are new, confirm them with the counterparty by another channel.",
    };
    view! {
        <Panel title="Waiting for approval" lead aside>
            {has_changes.then(|| layered_diff(&diff))}
            <Form action=ApproveCounterparty::PATH submit="Approve this card">
                <Hidden name="id" value=id />
                <Hidden name="token" value=token />
                <Notice tone=Tone::Plain>
                    <p>{pinning}</p>
                    {fingerprints(&keys, "")}
                </Notice>
            </Form>
        </Panel>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "counterparties/approve")]
async fn approve_counterparty(id: CounterpartyId, token: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    directory::approve(&app, &member, id, Approve { token }).await?;
    Ok(PageUpdate::toast("Card approved"))
}
