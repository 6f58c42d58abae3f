use domain::{
    catalog::{agents, skills},
    publishing::cards,
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, Result, SkillId, TeamId,
    agents::Engine,
    cabinet::TeamPage,
    skills::{SkillFilter, SkillSummary},
};

use super::{read, tab};
use crate::{
    action::*,
    href::href,
    page_update::PageUpdate,
    pages::skills::{impact, name_cell, status},
    query::longest_page,
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let (mut attached, mut page) = (Vec::new(), longest_page());
    loop {
        let found =
            skills::list(&app, &member, &SkillFilter { agent: Some(id), ..SkillFilter::default() }, &page).await?;
        attached.extend(found.items);
        page.cursor = found.next_cursor;
        if page.cursor.is_none() {
            break;
        }
    }
    let others = SkillFilter { not_agent: Some(id), ..SkillFilter::default() };
    let library = skills::list(&app, &member, &others, &query.page()).await?;
    let is_upstream = matches!(agent.engine, Engine::Upstream { .. });

    Ok(tab(team, &agent, "Skills", move || {
        let write = view! {
            <PageButton to=href(team, TeamPage::NewSkill).with("agent", id) label="New skill" />
        }
        .into_any();
        let attached = if attached.is_empty() {
            view! {
                <Empty
                    glyph=Glyph::Skill
                    title="No skills attached"
                    text="Write a new skill, or attach one from the library below."
                />
            }
            .into_any()
        } else {
            table(&["Skill", "Status", ""], attached.into_iter().map(|skill| attached_row(team, id, skill)))
        };
        let empty = soft("The library has no other skills.");
        let listing =
            Listing { query: &query, of: "the library", columns: &["Skill", "Status", ""], filters: vec![], empty };
        let library = listing.show(library, |skill| library_row(team, id, skill));
        view! {
            {is_upstream
                .then(|| {
                    view! {
                        <Notice tone=Tone::Info>
                            "An upstream agent answers for this one, so the card lists that agent's skills and not \
                             these. You can hide any of them on the Engine tab."
                        </Notice>
                    }
                })}
            <Panel title="Attached skills" lead="The agent answers from these, and its card lists them." aside=write>
                {attached}
            </Panel>
            <Panel title="Library">{library}</Panel>
        }
    }))
}

fn attached_row(team: TeamId, agent: AgentId, skill: SkillSummary) -> Row {
    let detach = href(team, TeamPage::DetachSkill(agent, skill.id));
    let button = view! {
        <div class="row">
            <PageButton to=detach label="Detach…" look=Look::Wary />
        </div>
    };
    Row::new(skill.id, [name_cell(team, &skill), status(&skill), button.into_any()])
}

fn library_row(team: TeamId, agent: AgentId, skill: SkillSummary) -> Row {
    let id = skill.id;
    let button = view! {
        <div class="row">
            <Form action=AttachSkill::PATH submit="Attach" look=Look::Plain>
                <Hidden name="id" value=agent />
                <Hidden name="skill" value=id />
            </Form>
        </div>
    };
    Row::new(id, [name_cell(team, &skill), status(&skill), button.into_any()])
}

/// A page rather than a dialog, so that the readers are counted for one skill and not for every row.
pub async fn detach_page(request: MemberRequest, id: AgentId, skill: SkillId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, .. } = request;
    let skill = skills::read(&app, &member, skill).await?.summary;
    let effect = cards::impact(&app, &member, skill.id, Some(agent.id)).await?;
    Ok(tab(team, &agent, "Skills", move || {
        let back = view! {
            <a class="button" href=href(team, TeamPage::AgentSkills(id))>
                "Keep it"
            </a>
        }
        .into_any();
        view! {
            <Panel title="Detach this skill?" aside=back>
                <Form action=DetachSkill::PATH submit="Detach skill" look=Look::Danger>
                    <Hidden name="id" value=id />
                    <Hidden name="skill" value=skill.id />
                    <p>
                        "The agent stops answering from "<strong>
                            <bdi>{skill.name}</bdi>
                        </strong>". The skill stays in the library."
                    </p>
                    {impact(effect, skill.deprecated)}
                </Form>
            </Panel>
        }
    }))
}

#[server(prefix = "", endpoint = "agents/attach")]
async fn attach_skill(id: AgentId, skill: SkillId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    agents::attach(&app, &member, id, skill).await?;
    Ok(PageUpdate::toast("Skill attached"))
}

#[server(prefix = "", endpoint = "agents/detach")]
async fn detach_skill(id: AgentId, skill: SkillId) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    agents::detach(&app, &member, id, skill).await?;
    Ok(PageUpdate::toast("Skill detached").go_to(href(team, TeamPage::AgentSkills(id))))
}
