use domain::{
    catalog::{agents, skills},
    publishing::cards,
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, Result, SkillId, TeamId,
    agents::{Agent, AgentFilter},
    cabinet::TeamPage,
    skills::{NewSkill, Skill, SkillPatch},
};

use super::{bodies::EarlierBodies, documents::Documents, impact, status};
use crate::{
    action::*, href::href, page_update::PageUpdate, pages, query::longest_page, request::MemberRequest, screen::Screen,
    ui::*,
};

pub async fn new_page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let agent = match query.value("agent")? {
        Some(agent) => Some(agents::read(&app, &member, agent).await?),
        None => None,
    };
    Ok(Screen::new("New skill", move || {
        let lead = agent.as_ref().map_or("It goes into the team's library.".into(), |agent| {
            format!("It goes into the team's library, and is attached to “{}”.", agent.name)
        });
        view! {
            <Heading title="New skill" back=("Skills", href(team, TeamPage::Skills)) />
            <Panel title="Skill" lead>
                <Form action=CreateSkill::PATH submit="Create skill">
                    {agent.map(|agent| view! { <Hidden name="agent" value=agent.id /> })}
                    <SkillFields name="" description="" body="" published_url="" />
                </Form>
            </Panel>
        }
    }))
}

pub async fn page(request: MemberRequest, id: SkillId) -> Result<Screen> {
    let MemberRequest { app, member, .. } = &request;
    let Skill { summary: skill, body, published_url } = skills::read(app, member, id).await?;
    let team = request.team;
    let documents = Documents::read(&request, id, &skill.slug).await?;
    let users =
        agents::list(app, member, &AgentFilter { skill: Some(id), ..AgentFilter::default() }, &longest_page()).await?;
    let earlier = EarlierBodies::read(&request, id).await?;
    let effect = cards::impact(app, member, id, None).await?;

    Ok(Screen::new(skill.name.clone(), move || {
        let (title, deprecated) = (skill.name.clone(), skill.deprecated);
        let (badge, export) = (deprecated.then(|| status(&skill)).into_any(), href(team, TeamPage::SkillExport(id)));
        let lead = format!("Its id on a card is “{}”, whatever you rename it to.", skill.slug);
        view! {
            <Heading title back=("Skills", href(team, TeamPage::Skills)) badge>
                <a class="button" href=export download="">
                    "Export"
                </a>
            </Heading>
            <Panel title="Skill" lead>
                <Form action=UpdateSkill::PATH submit="Save changes">
                    <Hidden name="id" value=id />
                    <SkillFields name=skill.name description=skill.description body published_url=published_url.unwrap_or_default() />
                </Form>
            </Panel>
            {earlier.panel()}
            {documents.panel()}
            {used_by(team, users.items)}
            <Panel title="Status">
                <Switch
                    title="Deprecated"
                    action=DeprecateSkill::PATH
                    on=deprecated
                    text="The skill still answers, and cards tag it as deprecated, so that readers can move away from \
                    it."
                >
                    <Hidden name="id" value=id />
                </Switch>
                <Setting title="Delete" text="Takes the skill out of the library, and away from every agent.">
                    <Confirm button="Delete" title="Delete this skill?" action=DeleteSkill::PATH submit="Delete skill">
                        <Hidden name="id" value=id />
                        <p>"Every agent that uses it stops answering from it. This cannot be undone."</p>
                        {impact(effect, deprecated)}
                    </Confirm>
                </Setting>
            </Panel>
        }
    }))
}

#[component]
fn SkillFields(
    #[prop(into)] name: String,
    #[prop(into)] description: String,
    #[prop(into)] body: String,
    #[prop(into)] published_url: String,
) -> impl IntoView {
    view! {
        <Input label="Name" name="name" value=name placeholder="Delivery times" />
        <TextArea
            label="Description"
            name="description"
            value=description
            hint="Goes on the card. Say what the skill covers, and what it does not."
        />
        <TextArea
            label="Body"
            name="body"
            value=body
            rows=16
            source=true
            hint="Markdown that the agent answers from."
        />
        <Notice tone=Tone::Warn>
            "The body is never on the card, but it can reach a partner through an answer. Write nothing here that a \
             partner must not read."
        </Notice>
        <Input
            label="Published at"
            name="published_url"
            value=published_url
            inputmode="url"
            placeholder="https://example.com/help"
            hint="Optional. Answers link to this address, followed by their document's path."
        />
    }
}

fn used_by(team: TeamId, users: Vec<Agent>) -> AnyView {
    let row = |agent: Agent| {
        let skills = href(team, TeamPage::AgentSkills(agent.id));
        Row::new(agent.id, [subject(&agent.name, Some(skills), ""), pages::agents::status_badge(&agent)])
    };
    let list = if users.is_empty() {
        let agents = href(team, TeamPage::Agents);
        view! {
            <p class="soft">
                "No agent uses it yet. Attach it on the Skills tab of "<a href=agents>"an agent"</a>"."
            </p>
        }
        .into_any()
    } else {
        table(&["Agent", "Status"], users.into_iter().map(row))
    };
    view! { <Panel title="Used by">{list}</Panel> }.into_any()
}

#[server(prefix = "", endpoint = "skills/create")]
async fn create_skill(
    agent: Option<AgentId>,
    name: String,
    description: String,
    body: String,
    published_url: Option<String>,
) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let new = NewSkill { name, slug: None, description, body: Some(body), deprecated: None, published_url };
    let skill = skills::create(&app, &member, new).await?;
    let (id, page) = (skill.summary.id, href(team, TeamPage::Skill(skill.summary.id)));
    let Some(agent) = agent else { return Ok(PageUpdate::toast("Skill created").go_to(page)) };
    // The skill is stored either way, so this is no error: sending the form again would store it twice.
    Ok(match agents::attach(&app, &member, agent, id).await {
        Ok(()) => PageUpdate::toast("Skill created and attached").go_to(href(team, TeamPage::AgentSkills(agent))),
        Err(error) => PageUpdate::toast(format!("Skill created, but not attached. {error}")).go_to(page),
    })
}

#[server(prefix = "", endpoint = "skills/update")]
async fn update_skill(
    id: SkillId,
    name: String,
    description: String,
    body: String,
    published_url: String,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let patch = SkillPatch {
        name: Some(name),
        description: Some(description),
        body: Some(body),
        deprecated: None,
        published_url: Some(published_url),
    };
    skills::update(&app, &member, id, patch).await?;
    Ok(PageUpdate::toast("Skill saved"))
}

#[server(prefix = "", endpoint = "skills/deprecate")]
async fn deprecate_skill(id: SkillId, on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    skills::update(&app, &member, id, SkillPatch { deprecated: Some(on), ..SkillPatch::default() }).await?;
    Ok(PageUpdate::toast(if on { "Marked as deprecated" } else { "No longer deprecated" }))
}

#[server(prefix = "", endpoint = "skills/delete")]
async fn delete_skill(id: SkillId) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    skills::delete(&app, &member, id).await?;
    Ok(PageUpdate::toast("Skill deleted").go_to(href(team, TeamPage::Skills)))
}
