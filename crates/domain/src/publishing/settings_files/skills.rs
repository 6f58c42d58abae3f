//! What the skill folders change. It is worked out before the change begins, since it reads every document.

use std::collections::BTreeMap;

use super::{layout, stored};
use crate::{
    Result,
    catalog::{
        skill_files::folders::{SkillFolder, SkillStep},
        skills::SkillHead,
    },
    people::Member,
    publishing::Publishing,
};

pub(super) struct Skills {
    /// What the folders were compared with.
    pub library: BTreeMap<String, SkillHead>,
    pub steps: Vec<SkillStep>,
    /// The skills that have no folder.
    pub unlisted: Vec<SkillHead>,
    /// The paths of the documents that stay only for want of `prune`.
    pub kept: Vec<String>,
}

impl Skills {
    pub async fn compare(
        app: &Publishing,
        member: &Member,
        folders: BTreeMap<String, SkillFolder>,
        prune: bool,
    ) -> Result<Self> {
        let db = app.db.begin_read().await?;
        let library = stored::library(&db, member).await?;
        let unlisted = library.values().filter(|head| !folders.contains_key(&head.slug)).cloned().collect();
        let (mut steps, mut kept) = (Vec::new(), Vec::new());
        for (slug, folder) in folders {
            let (step, documents) = folder.step(&db, member, &slug, library.get(&slug), prune).await?;
            steps.extend(step);
            kept.extend(documents.iter().map(|path| layout::skill_folder(&slug) + path));
        }
        Ok(Self { library, steps, unlisted, kept })
    }
}
