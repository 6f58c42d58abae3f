use leptos::prelude::*;
use types::{
    AgentId, Result, TeamId, Timestamp,
    cabinet::TeamPage,
    overview::{Attention, Checklist},
    usage::UsageFilter,
};

use super::{
    directory::waiting::{self, WaitingApprovals},
    period::PeriodChoice,
    usage::*,
    usage_shares,
};
use crate::{
    href::{Href, href},
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let choice = PeriodChoice::of(&query)?;
    let period = choice.period();
    let overview = domain::reports::overview::read(&app, &member, &period).await?;
    let (everyone, order) = (UsageFilter::default(), usage_shares::order(&query)?);
    let callers = domain::reports::usage::by_partner(&app, &member, &everyone, &period, order, &query.page()).await?;
    let waiting = waiting::read(&app, &member, None).await?;
    Ok(Screen::new("Overview", move || {
        let is_new = !overview.checklist.call_answered;
        let doors = format!(
            "Of {}, for {}",
            words::count(overview.agents, "agent"),
            words::count(overview.partners, "partner")
        );
        let controls = choice.controls(team, &query, &everyone);
        view! {
            <Heading title="Overview">{controls}</Heading>
            {(is_new && !is_for_viewer()).then(|| checklist(team, &overview.checklist))}
            <dl class="figures">
                {figure("Doors open", words::number(overview.doors_open), doors)} {headline(&overview.usage.totals)}
            </dl>
            <WaitingApprovals team waiting />
            {attention(team, overview.attention, overview.more_attention)}
            {(!is_new || overview.usage.totals.tasks > 0).then(|| charts(&overview.usage))}
            {usage_shares::by_partner(team, &query, callers, &overview.usage.totals)}
        }
    }))
}

fn checklist(team: TeamId, list: &Checklist) -> AnyView {
    let agent = |tab: fn(AgentId) -> TeamPage| href(team, list.agent.map_or(TeamPage::Agents, tab));
    let card = agent(TeamPage::Agent).at("agent-card");
    let key = href(team, TeamPage::NewPartner).with_optional("agent", list.agent);
    let steps = [
        (
            list.agent_created,
            "Create an agent",
            "A name and a description make its card.",
            href(team, TeamPage::Agents),
        ),
        (list.skill_attached, "Give it a skill", "It answers from the skill's text.", agent(TeamPage::AgentSkills)),
        (list.card_shared, "Get a link to its card", "That is how a partner's agent meets yours.", card.clone()),
        (list.door_opened, "Open the door", "Publish the agent on A2A.", card),
        (list.key_issued, "Issue a partner's key", "Only named partners get in.", key),
        (
            list.call_answered,
            "Make the first call",
            "Run the code on the partner's Connect tab.",
            href(team, TeamPage::Partners),
        ),
    ];
    let next = steps.iter().position(|(done, ..)| !done);
    let progress =
        badge(Tone::Info, format!("{} of {} done", steps.iter().filter(|(done, ..)| *done).count(), steps.len()));
    let step = |(index, (done, title, text, address)): (usize, (bool, &'static str, &'static str, Href))| {
        let mark = match done {
            true => view! {
                <span class="mark good">
                    <Icon glyph=Glyph::Check />
                    <span class="unseen">"Done"</span>
                </span>
            }
            .into_any(),
            false => view! { <span class="mark plain">{index + 1}</span> }.into_any(),
        };
        let button = (next == Some(index)).then(|| {
            view! {
                <a class="button primary" href=address aria-label=title>
                    "Start"
                </a>
            }
        });
        view! {
            <li>
                {mark}<div>
                    <strong>{title}</strong>
                    <p class="hint">{text}</p>
                </div>{button}
            </li>
        }
    };
    let steps = steps.into_iter().enumerate().map(step).collect_view();
    view! {
        <Panel title="Get to the first answered call" aside=progress>
            <ol class="steps">{steps}</ol>
        </Panel>
    }
    .into_any()
}

fn attention(team: TeamId, items: Vec<Attention>, more: i64) -> Option<AnyView> {
    let item = |item: Attention| {
        let (mark, name, address, text) = match item {
            Attention::SilentDoor { agent, name, reason } => {
                (badge(Tone::Bad, "Cannot answer"), name, href(team, TeamPage::Agent(agent)), reason.into_any())
            }
            Attention::NearBudget { partner, name, used_tokens, monthly_tokens } => {
                let mark = limit_mark(used_tokens < monthly_tokens, "Near its budget", "Budget spent");
                let [used, allowed] = [used_tokens, monthly_tokens].map(words::compact);
                let text = format!("Has used {used} of its {allowed} monthly tokens.");
                (mark, name, href(team, TeamPage::Partner(partner)), text.into_any())
            }
            Attention::NearTaskCap { partner, name, used_tasks, monthly_tasks } => {
                let mark = limit_mark(used_tasks < monthly_tasks, "Near its cap", "Cap reached");
                let [used, allowed] = [used_tasks, monthly_tasks].map(words::number);
                let text = format!("Has used {used} of its {allowed} monthly tasks.");
                (mark, name, href(team, TeamPage::Partner(partner)), text.into_any())
            }
            Attention::NearStorageCap { partner, name, used_mib, storage_mib } => {
                let mark = limit_mark(used_mib < storage_mib, "Storage nearly full", "Storage full");
                let [used, allowed] = [used_mib, storage_mib].map(|mib| words::bytes(mib.saturating_mul(1 << 20)));
                let text = format!("Its tasks take {used} of its {allowed}. Raise the limit, or erase conversations.");
                (mark, name, href(team, TeamPage::Partner(partner)), text.into_any())
            }
            Attention::KeyExpiring { partner, name, expires_at } => {
                let (mark, verb) = match expires_at > Timestamp::now() {
                    true => (badge(Tone::Warn, "Key expiring"), "Its key expires "),
                    false => (badge(Tone::Bad, "Key expired"), "Its key expired "),
                };
                (
                    mark,
                    name,
                    href(team, TeamPage::PartnerSettings(partner)),
                    view! {
                        {verb}
                        {when(expires_at)}
                        "."
                    }
                    .into_any(),
                )
            }
        };
        view! {
            <li>
                <div class="subject">{link(name, address)}<p class="hint">{text}</p></div>
                {mark}
            </li>
        }
    };
    (!items.is_empty()).then(|| {
        let items = items.into_iter().map(item).collect_view();
        let more = (more > 0).then(|| soft(format!("And {more} more.")));
        view! {
            <Panel title="Needs attention">
                <ul class="steps">{items}</ul>
                {more}
            </Panel>
        }
        .into_any()
    })
}

fn limit_mark(has_room: bool, near: &'static str, reached: &'static str) -> AnyView {
    if has_room { badge(Tone::Warn, near) } else { badge(Tone::Bad, reached) }
}
