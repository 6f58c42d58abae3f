//! The preview of an import, and its confirmation.

use domain::catalog::skill_files::uploads;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result, TeamId,
    cabinet::TeamPage,
    skill_files::{ImportOutcome, Imported, ImportedField, SkillChange, SkippedFile},
};

use super::files::ImportDialog;
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*};

pub const REPORT_SLOT: &str = "import-report";
const MOST_PATHS_NAMED: usize = 10;
const MOST_LISTED: usize = 2_000;

pub async fn page(MemberRequest { app, member, team, .. }: MemberRequest) -> Result<Screen> {
    let found = uploads::preview(&app, &member).await?;
    Ok(Screen::new("Import skills", move || {
        view! {
            <Heading title="Import skills" back=("Skills", href(team, TeamPage::Skills)) />
            {found.map_or_else(no_file, |found| preview(team, found))}
        }
    }))
}

fn no_file() -> AnyView {
    view! {
        <Empty glyph=Glyph::Skill title="No file is waiting" text="Drop documents or skills here to see what they change.">
            <ImportDialog />
        </Empty>
    }
    .into_any()
}

fn preview(team: TeamId, Imported { mut changes, warnings, skipped, token, .. }: Imported) -> AnyView {
    let lead = format!("Nothing has changed yet. {}.", tally(&changes, ["to add", "to replace", "to delete"]));
    let loses = |SkillChange { fields, files, .. }: &SkillChange| {
        fields.contains(&ImportedField::Description) || !files.deleted.is_empty() || !files.replaced.is_empty()
    };
    let loss = changes.iter().any(loses).then(|| {
        view! {
            <Notice tone=Tone::Warn>
                "A description or a document that is replaced or deleted cannot be restored. To keep a copy, "
                <a href=href(team, TeamPage::LibraryExport) download="">
                    "export the library"
                </a>
                " first."
            </Notice>
        }
    });
    let warnings = (!warnings.is_empty()).then(|| view! { <Notice tone=Tone::Warn>{bullets(warnings)}</Notice> });
    let skipped = Vec::from_iter(skipped.into_iter().map(|SkippedFile { path, cause }| format!("{path}: {cause}")));
    // What can be lost comes first.
    changes.sort_by_key(|change| (change.outcome != ImportOutcome::Replaced, change.outcome != ImportOutcome::Added));
    let rows = changes.into_iter().map(|change| row(team, change)).collect_view();
    view! {
        <Panel title="Preview" lead>
            {warnings}
            <ul class="steps">{rows}</ul>
            {file_list("left out", skipped)}
            {loss}
            <div class="row">
                <Form action=ImportSkills::PATH submit="Import skills">
                    <Hidden name="token" value=token.unwrap_or_default() />
                </Form>
                <Form action=DiscardUpload::PATH submit="Discard" look=Look::Plain />
            </div>
        </Panel>
    }
    .into_any()
}

/// Closed, since it can be long. `what` follows the count: "3 files left out".
fn file_list(what: &str, mut lines: Vec<String>) -> Option<AnyView> {
    let summary = format!("{} {what}", words::count(lines.len() as i64, "file"));
    let rest = lines.split_off(lines.len().min(MOST_LISTED)).len();
    lines.extend((rest > 0).then(|| format!("And {} more.", words::number(rest as i64))));
    (!lines.is_empty()).then(|| {
        view! {
            <details>
                <summary>{summary}</summary>
                <div class="words hint">{bullets(lines)}</div>
            </details>
        }
        .into_any()
    })
}

fn row(team: TeamId, change: SkillChange) -> AnyView {
    let mark = match change.outcome {
        ImportOutcome::Added => badge(Tone::Good, "Add"),
        ImportOutcome::Replaced => badge(Tone::Warn, "Replace"),
        ImportOutcome::Unchanged => badge(Tone::Plain, "Unchanged"),
    };
    let effects = effects(&change).into_iter().map(|effect| view! { <p class="words hint">{effect}</p> });
    let effects = effects.collect_view();
    let lost = [("to replace", change.files.replaced), ("to delete", change.files.deleted)];
    let lost = lost.map(|(what, paths)| file_list(what, if paths.len() > MOST_PATHS_NAMED { paths } else { vec![] }));
    let address = change.id.map(|id| href(team, TeamPage::Skill(id)));
    view! {
        <li data-key=change.slug>
            <div>{subject(change.earlier_name.unwrap_or(change.name), address, "")}{effects}{lost}</div>
            {mark}
        </li>
    }
    .into_any()
}

/// A sentence for each thing that happens to the skill.
fn effects(SkillChange { name, fields, files, .. }: &SkillChange) -> Vec<String> {
    let fields = fields.iter().map(|field| match field {
        ImportedField::Name => format!("Renames it to “{name}”."),
        ImportedField::Description => "Replaces its description.".into(),
        ImportedField::Body => "Replaces its body, and keeps the present text for restoring.".into(),
        ImportedField::Deprecated => "Marks it as deprecated.".into(),
        ImportedField::PublishedUrl => "Sets the address at which it is published, where its sources lead.".into(),
        ImportedField::FrontMatter => "Replaces the other fields that are kept for its export.".into(),
    });
    let files = [("Adds", &files.added), ("Replaces", &files.replaced), ("Deletes", &files.deleted)];
    let files = files.into_iter().filter(|(_, paths)| !paths.is_empty()).map(|(verb, paths)| {
        format!("{verb} {}: {}.", words::count(paths.len() as i64, "file"), words::first_few(paths, MOST_PATHS_NAMED))
    });
    fields.chain(files).collect()
}

/// Such as "2 skills added, 1 skill unchanged".
fn tally(changes: &[SkillChange], [added, replaced, deleted]: [&str; 3]) -> String {
    let having = |outcome| changes.iter().filter(|change| change.outcome == outcome).count();
    let counts = [
        (having(ImportOutcome::Added), "skill", added),
        (having(ImportOutcome::Replaced), "skill", replaced),
        (having(ImportOutcome::Unchanged), "skill", "unchanged"),
        (changes.iter().map(|change| change.files.deleted.len()).sum(), "document", deleted),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    Vec::from_iter(counts.map(|(count, noun, what)| format!("{} {what}", words::count(count as i64, noun)))).join(", ")
}

#[server(prefix = "", endpoint = "skills/import")]
async fn import_skills(token: String) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let Imported { changes, warnings, .. } = uploads::import(&app, &member, token).await?;
    let headline = format!("Imported {}", words::count(changes.len() as i64, "skill"));
    let done = format!("{}.", tally(&changes, ["added", "replaced", "deleted"]));
    Ok(PageUpdate::default().go_to(href(team, TeamPage::Skills)).inserting(REPORT_SLOT, || {
        let tone = if warnings.is_empty() { Tone::Good } else { Tone::Warn };
        view! {
            <Notice tone>
                <strong>{headline}</strong>
                <p>{done}</p>
                {bullets(warnings)}
            </Notice>
        }
    }))
}

#[server(prefix = "", endpoint = "skills/discard-upload")]
async fn discard_upload() -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    uploads::discard(&app, &member).await?;
    Ok(PageUpdate::toast("Nothing was imported").go_to(href(team, TeamPage::Skills)))
}
