use domain::{
    catalog::{agents, skills},
    publishing::cards,
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, Result, SkillId,
    agents::Engine,
    skills::{SkillFilter, SkillSummary},
};

use super::{address, addressed, tab};
use crate::{
    action::*,
    outcome::Outcome,
    pages::skills::{impact, name_cell, status},
    query::longest_page,
    screen::Screen,
    ui::*,
    visit::Visit,
};

pub async fn page(visit: Visit) -> Result<Screen> {
    let agent = addressed(&visit).await?;
    let Visit { app, member, query, .. } = visit;
    let id = agent.id;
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

    Ok(tab(&agent, "Skills", move || {
        let write = view! {
            <a class="button" href=format!("/cabinet/skills/new?agent={id}")>
                "New skill"
            </a>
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
            table(&["Skill", "Status", ""], attached.into_iter().map(|skill| attached_row(id, skill)))
        };
        let empty = soft("The library has no other skills.");
        let listing =
            Listing { query: &query, of: "the library", columns: &["Skill", "Status", ""], filters: vec![], empty };
        let library = listing.show(library, |skill| library_row(id, skill));
        view! {
            {is_upstream
                .then(|| {
                    view! {
                        <Notice tone=Tone::Info>
                            "An upstream agent answers for this one, so the card lists that agent's skills and not \
                             these."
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

fn attached_row(agent: AgentId, skill: SkillSummary) -> Row {
    let detach = format!("{}/skills/{}", address(agent), skill.id);
    let button = view! {
        <div class="row">
            <a class="button wary" href=detach>
                "Detach…"
            </a>
        </div>
    };
    Row::new(skill.id, [name_cell(&skill), status(&skill), button.into_any()])
}

fn library_row(agent: AgentId, skill: SkillSummary) -> Row {
    let id = skill.id;
    let button = view! {
        <div class="row">
            <Form action=AttachSkill::PATH submit="Attach" look=Look::Plain>
                <Hidden name="id" value=agent />
                <Hidden name="skill" value=id />
            </Form>
        </div>
    };
    Row::new(id, [name_cell(&skill), status(&skill), button.into_any()])
}

/// A page rather than a dialog, so that the readers are counted for one skill and not for every row.
pub async fn detach_page(visit: Visit) -> Result<Screen> {
    let agent = addressed(&visit).await?;
    let skill = skills::read(&visit.app, &visit.member, visit.id("skill")?).await?.summary;
    let effect = cards::impact(&visit.app, &visit.member, skill.id, Some(agent.id)).await?;
    let id = agent.id;
    Ok(tab(&agent, "Skills", move || {
        let back = view! {
            <a class="button" href=format!("{}/skills", address(id))>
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

#[server(prefix = "/cabinet/do", endpoint = "agents/attach")]
async fn attach_skill(id: AgentId, skill: SkillId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    agents::attach(&app, &member, id, skill).await?;
    Ok(Outcome::toast("Skill attached"))
}

#[server(prefix = "/cabinet/do", endpoint = "agents/detach")]
async fn detach_skill(id: AgentId, skill: SkillId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    agents::detach(&app, &member, id, skill).await?;
    Ok(Outcome::toast("Skill detached").go_to(format!("{}/skills", address(id))))
}
