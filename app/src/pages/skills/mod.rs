//! The team's library of skills.

mod bodies;
mod documents;
pub mod editor;
pub mod files;
pub mod import;

use domain::catalog::skills;
use leptos::prelude::*;
use types::{
    Result, TeamId,
    cabinet::TeamPage,
    cards::{CardImpact, Impact},
    skills::{SkillFilter, SkillSummary},
};

use self::{files::ImportDialog, import::REPORT_SLOT};
use crate::{href::href, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let found = skills::list(&app, &member, &SkillFilter::default(), &query.page()).await?;
    Ok(Screen::new("Skills", move || {
        let empty = view! {
            <Empty
                glyph=Glyph::Skill
                title="No skills yet"
                text="A skill is something that an agent knows: a name and a description for the card, and Markdown \
                to answer from. Drop a folder or a zip of documents here to make one of them."
            >
                <PageButton to=href(team, TeamPage::NewSkill) label="Write a skill" look=Look::Primary />
            </Empty>
        };
        let export = (!found.items.is_empty()).then(|| {
            view! {
                <a class="button" href=href(team, TeamPage::LibraryExport) download="">
                    "Export all"
                </a>
            }
        });
        let lead = match is_for_viewer() {
            true => "The team's library.",
            false => "The team's library. Attach a skill to any number of agents. Drop documents here to import them.",
        };
        let columns = &["Skill", "Status", "Agents", "Changed"];
        let list = Listing { query: &query, of: "skills", columns, filters: vec![], empty: empty.into_any() }.show(
            found,
            |skill| {
                Row::new(
                    skill.id,
                    [name_cell(team, &skill), status(&skill), skill.agent_count.into_any(), when(skill.updated_at)],
                )
            },
        );
        view! {
            <Heading title="Skills" lead>
                {export}
                <ImportDialog />
                <PageButton to=href(team, TeamPage::NewSkill) label="New skill" look=Look::Primary />
            </Heading>
            <Slot name=REPORT_SLOT />
            {list}
        }
    }))
}

pub fn name_cell(team: TeamId, skill: &SkillSummary) -> AnyView {
    subject(&skill.name, Some(href(team, TeamPage::Skill(skill.id))), &skill.description)
}

pub fn status(skill: &SkillSummary) -> AnyView {
    if skill.deprecated { badge(Tone::Warn, "Deprecated") } else { badge(Tone::Plain, "Current") }
}

/// The live cards that would lose a skill, and how many readers hold them.
pub fn impact(Impact { cards, readers }: Impact, deprecated: bool) -> AnyView {
    if cards.is_empty() {
        return view! { <Notice tone=Tone::Plain>"No live card changes."</Notice> }.into_any();
    }
    let headline = format!(
        "{} would lose this skill, with {} still holding it.",
        words::count(cards.len() as i64, "live card"),
        words::count(readers, "reader"),
    );
    let card = |card: CardImpact| {
        view! {
            <li>
                <bdi>{card.name}</bdi>
                {format!(": {}", words::count(card.readers, "reader"))}
            </li>
        }
    };
    view! {
        <Notice tone=Tone::Warn>
            <strong>{headline}</strong>
            <ul class="bullets">{cards.into_iter().map(card).collect_view()}</ul>
            {(!deprecated).then(|| view! { <p>"Marking it as deprecated first gives them time to adapt."</p> })}
        </Notice>
    }
    .into_any()
}
