use std::collections::BTreeMap;

use types::settings_files::SettingsFiles;

use super::{
    format::{FORMAT, MarkerFile},
    layout::{self, AGENTS, MARKER, PARTNERS, SKILLS},
    stored::Team,
    yaml,
};
use crate::{Result, base::off_the_runtime, catalog::skill_files, people::Member, publishing::Publishing};

/// The team's settings at one moment.
pub async fn export(app: &Publishing, member: &Member) -> Result<SettingsFiles> {
    let db = app.db.begin_read().await?;
    let (team, skills) = (Team::read(&db, member).await?, skill_files::all_files(&db, member).await?);
    drop(db);
    off_the_runtime(move || {
        let mut files = BTreeMap::from_iter(skills.into_iter().map(|(path, text)| (format!("{SKILLS}/{path}"), text)));
        files.insert(MARKER.into(), yaml::write(&MarkerFile { format: FORMAT })?);
        for (slug, agent) in &team.agents {
            files.insert(layout::file(AGENTS, slug), yaml::write(&agent.file)?);
        }
        for (slug, partner) in &team.partners {
            files.insert(layout::file(PARTNERS, slug), yaml::write(&partner.file)?);
        }
        Ok(SettingsFiles { files })
    })
    .await
}
