use std::{collections::HashMap, sync::Arc, time::Duration};

use moka::{future::Cache, policy::EvictionPolicy};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};
use search::{Library, Reference, Skill};
use types::SkillId;

use crate::{
    Error, Result,
    catalog::skills::SkillHead,
    store::{
        db::Db,
        rows::{skill, skill_reference},
    },
};

const MOST_BYTES: u64 = 256 << 20;
const UNUSED_FOR: Duration = Duration::from_secs(3_600);

/// Libraries under their skills' revisions, so that they outlive changes to anything else.
#[derive(Clone)]
pub(crate) struct Libraries(Cache<Vec<(SkillId, i64)>, Arc<Library>>);

impl Default for Libraries {
    fn default() -> Self {
        let cache = Cache::builder()
            .weigher(|_, library: &Arc<Library>| u32::try_from(library.bytes()).unwrap_or(u32::MAX))
            .max_capacity(MOST_BYTES)
            .time_to_idle(UNUSED_FOR)
            .eviction_policy(EvictionPolicy::lru());
        Self(cache.build())
    }
}

impl Libraries {
    pub async fn of(&self, db: &Db, skills: &[SkillHead]) -> Result<Arc<Library>> {
        let revisions = skills.iter().map(|skill| (skill.id, skill.revision)).collect();
        self.0.try_get_with(revisions, load(db, skills)).await.map_err(Arc::unwrap_or_clone)
    }
}

/// A skill edited meanwhile is filed under its old revision, which nobody will ask for again.
async fn load(db: &Db, heads: &[SkillHead]) -> Result<Arc<Library>> {
    let ids = || heads.iter().map(|head| head.id);
    let skills = skill::Entity::find().filter(skill::Column::Id.is_in(ids())).order_by_asc(skill::Column::Id);
    let files = skill_reference::Entity::find().filter(skill_reference::Column::SkillId.is_in(ids()));

    let mut references: HashMap<SkillId, Vec<Reference>> = HashMap::new();
    for file in files.order_by_asc(skill_reference::Column::Path).all(&db.read).await? {
        references.entry(file.skill_id).or_default().push(Reference { path: file.path, text: file.text });
    }
    let skills = skills.all(&db.read).await?.into_iter().map(|row| Skill {
        references: references.remove(&row.id).unwrap_or_default(),
        name: row.name,
        description: row.description,
        body: row.body,
    });
    let skills = skills.collect();
    tokio::task::spawn_blocking(|| Arc::new(Library::build(skills))).await.map_err(Error::internal)
}
