//! What a change has done to a team, for people to read before it is committed.

use std::collections::{BTreeSet, HashSet};

use a2a_client::{card::Card, diff};
use sea_orm::{ColumnTrait, ConnectionTrait, PaginatorTrait, QueryFilter, QuerySelect};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use types::{
    AgentId,
    agents::{AgentState, DoorState},
    settings_files::{PlannedAction, PlannedCard, PlannedChange, SettingsPlan},
};
use uuid::Uuid;

use super::{
    breaks, differences,
    folder::Folder,
    format::{AgentFile, PartnerFile},
    layout::{self, AGENTS, PARTNERS},
    renaming::Renamed,
    skills::Skills,
    stored::{StoredAgent, Team},
};
use crate::{
    Result,
    catalog::skills::SkillHead,
    people::Member,
    publishing::{Publishing, card_document, cards::can_be_read, readers},
    store::rows::{agent, card_reader},
};

pub(super) struct Plan<'a> {
    app: &'a Publishing,
    folder: &'a Folder,
    before: &'a Team,
    renamed: Renamed,
    /// The cards that may change, as they were.
    old_cards: Vec<(&'a String, Card)>,
    /// The agents whose cards somebody could read.
    readable: HashSet<AgentId>,
    /// All that is overwritten. The token covers it, so that no edit made after a dry run is lost unseen.
    replaced: Vec<Value>,
    shown: SettingsPlan,
}

impl<'a> Plan<'a> {
    /// Before anything is written.
    pub async fn begin(
        app: &'a Publishing,
        db: &impl ConnectionTrait,
        member: &Member,
        folder: &'a Folder,
        (before, renamed): (&'a Team, Renamed),
        skills: &Skills,
    ) -> Result<Self> {
        let edited = BTreeSet::from_iter(skills.steps.iter().map(|step| step.change().slug.clone()));
        let mut old_cards = Vec::new();
        for (slug, agent) in &before.agents {
            let differs = folder.agents.get(slug).is_some_and(|file| file.value != agent.file);
            if differs || !agent.file.skills.is_disjoint(&edited) {
                old_cards.push((slug, card(app, db, agent).await?));
            }
        }
        let readable = member.rows::<agent::Entity>().filter(can_be_read()).select_only().column(agent::Column::Id);
        let readable = readable.into_tuple::<AgentId>().all(db).await?.into_iter().collect();
        let shown = SettingsPlan {
            changes: Vec::new(),
            cards: Vec::new(),
            kept: skills.kept.clone(),
            warnings: folder.warnings.clone(),
            breaking: false,
            token: String::new(),
        };
        Ok(Self { app, folder, before, renamed, old_cards, readable, replaced: Vec::new(), shown })
    }

    pub fn add_skills(&mut self, skills: &Skills, prune: bool) {
        for change in skills.steps.iter().map(|step| step.change()) {
            let stored = skills.library.get(&change.slug);
            let mut details =
                Vec::from_iter(change.fields.iter().map(|field| match (json!(field), &change.earlier_name) {
                    (field, Some(earlier)) if field == "name" => {
                        format!("name: {} → {}", json!(earlier), json!(change.name))
                    }
                    (field, _) => format!("{}: changed", field.as_str().unwrap_or_default()),
                }));
            let files = &change.files;
            for (paths, verb) in [(&files.added, "added"), (&files.replaced, "changed"), (&files.deleted, "deleted")] {
                details.extend(paths.iter().map(|path| format!("{path}: {verb}")));
            }
            let action = if stored.is_some() { PlannedAction::Change } else { PlannedAction::Add };
            self.add_skill(action, &change.slug, &change.name, stored, details);
        }
        for head in &skills.unlisted {
            if prune {
                self.add_skill(PlannedAction::Delete, &head.slug, &head.name, Some(head), Vec::new());
            } else {
                self.shown.kept.push(layout::skill_folder(&head.slug));
            }
        }
    }

    fn add_skill(
        &mut self,
        action: PlannedAction,
        slug: &str,
        name: &str,
        stored: Option<&SkillHead>,
        details: Vec<String>,
    ) {
        self.replaced.push(json!(stored.map(|head| (head.id, head.revision))));
        let (path, name) = (layout::skill_folder(slug), name.into());
        self.shown.changes.push(PlannedChange { action, path, name, details, breaks: Vec::new() });
    }

    pub async fn finish(mut self, db: &impl ConnectionTrait, after: &Team) -> Result<SettingsPlan> {
        self.add_agents(after);
        self.add_partners(after);
        self.warn_of_blocked_renamings();
        for (slug, old) in &self.old_cards {
            let Some(agent) = after.agents.get(*slug) else { continue };
            let diff = diff::between(old, &card(self.app, db, agent).await?);
            if !diff.changes.is_empty() {
                let readers = readers::recent().filter(card_reader::Column::AgentId.eq(agent.row.id)).count(db).await?;
                self.shown.cards.push(PlannedCard { path: layout::file(AGENTS, slug), diff, readers });
            }
        }
        let mut plan = self.shown;
        plan.breaking = plan.cards.iter().any(|card| card.diff.breaking)
            || plan.changes.iter().any(|change| !change.breaks.is_empty());
        let diffs = Vec::from_iter(plan.cards.iter().map(|card| (&card.path, &card.diff)));
        let covered = json!([self.folder.digest, plan.changes, diffs, self.replaced]);
        plan.token = hex::encode(&Sha256::digest(covered.to_string())[..16]);
        Ok(plan)
    }

    fn add_agents(&mut self, after: &Team) {
        let (before, folder) = (self.before, self.folder);
        for slug in BTreeSet::from_iter(before.agents.keys().chain(after.agents.keys())) {
            let (old, new, path) = (before.agents.get(slug), after.agents.get(slug), layout::file(AGENTS, slug));
            if new.is_some() && !folder.agents.contains_key(slug) {
                self.shown.kept.push(path);
                continue;
            }
            let breaks =
                old.map(|old| breaks::of_agent(old, new, self.readable.contains(&old.row.id))).unwrap_or_default();
            let old_file = old.map(|old| (old.row.id.0, &old.file));
            let is_changed = self.add::<AgentFile>(&path, old_file, new.map(|new| &new.file), breaks);
            let Some(new) = new.filter(|_| is_changed) else { continue };
            if let (AgentState::On, DoorState::Silent { reason }) = (new.row.state, new.doors.state_where_published()) {
                self.shown.warnings.push(format!("{path}: The agent cannot answer. {reason}"));
            }
            let mut unlisted = before.agents.iter().filter(|(slug, _)| !folder.agents.contains_key(*slug));
            let namesake = unlisted.find(|(_, other)| old.is_none() && other.row.name == new.row.name);
            self.shown.warnings.extend(namesake.map(|(earlier, _)| maybe_renamed(&path, earlier)));
        }
    }

    fn add_partners(&mut self, after: &Team) {
        let (before, folder) = (self.before, self.folder);
        for slug in BTreeSet::from_iter(before.partners.keys().chain(after.partners.keys())) {
            let (old, new, path) = (before.partners.get(slug), after.partners.get(slug), layout::file(PARTNERS, slug));
            if new.is_some() && !folder.partners.contains_key(slug) {
                self.shown.kept.push(path);
                continue;
            }
            let breaks = old.map(|old| breaks::of_partner(old, new)).unwrap_or_default();
            self.add::<PartnerFile>(&path, old.map(|old| (old.row.id.0, &old.file)), new.map(|new| &new.file), breaks);
            let Some(new) = new.filter(|_| old.is_none()) else { continue };
            self.shown
                .warnings
                .push(format!("{path}: A new partner has no key. Invite it from its page in the cabinet."));
            let mut unlisted = before.partners.iter().filter(|(slug, _)| !folder.partners.contains_key(*slug));
            let namesake = unlisted.find(|(_, other)| other.row.name == new.row.name);
            self.shown.warnings.extend(namesake.map(|(earlier, _)| maybe_renamed(&path, earlier)));
        }
    }

    /// The earlier slug is still in use after the renamings only if the new one was taken.
    fn warn_of_blocked_renamings(&mut self) {
        let (before, folder) = (self.before, self.folder);
        let agents = folder.agents.values().map(|file| {
            (&file.source, file.value.renamed_from.as_ref().filter(|earlier| before.agents.contains_key(*earlier)))
        });
        let partners = folder.partners.values().map(|file| {
            (&file.source, file.value.renamed_from.as_ref().filter(|earlier| before.partners.contains_key(*earlier)))
        });
        for (source, earlier) in agents.chain(partners) {
            let Some(earlier) = earlier else { continue };
            let advice = format!(
                "`renamed_from` has no effect, since the server has both this one and {earlier}. To rename {earlier}, \
                 first remove this one in the cabinet."
            );
            self.shown.warnings.push(source.fault("renamed_from", &advice));
        }
    }

    /// Returns whether anything differs.
    fn add<File: Default + Serialize>(
        &mut self,
        path: &str,
        old: Option<(Uuid, &File)>,
        new: Option<&File>,
        breaks: Vec<String>,
    ) -> bool {
        let (before, after) = (old.map_or_else(|| json!(File::default()), |(_, file)| json!(file)), json!(new));
        let name = after.get("name").unwrap_or(&before["name"]).as_str().unwrap_or_default().to_owned();
        let (action, mut details) = match (old, new) {
            (_, None) => (PlannedAction::Delete, Vec::new()),
            (None, _) => (PlannedAction::Add, differences::beyond(&before, &after)),
            _ => (PlannedAction::Change, differences::between(&before, &after)),
        };
        details.extend(old.and_then(|(id, _)| self.renamed.get(&id)).map(|earlier| format!("renamed from {earlier}")));
        if action == PlannedAction::Change && details.is_empty() {
            return false;
        }
        self.replaced.push(json!([old.map(|(id, _)| id), before]));
        self.shown.changes.push(PlannedChange { action, path: path.into(), name, details, breaks });
        true
    }
}

async fn card(
    app: &Publishing,
    db: &impl ConnectionTrait,
    StoredAgent { row, doors, .. }: &StoredAgent,
) -> Result<Card> {
    let abilities = card_document::abilities(db, row, &SkillHead::attached_to(db, row.id).await?).await?;
    card_document::read(card_document::build(&app.settings.public_url, row, doors, abilities))
}

fn maybe_renamed(path: &str, earlier: &str) -> String {
    format!("{path}: It is added, though {earlier} has the same name. If that is it, write `renamed_from: {earlier}`.")
}
