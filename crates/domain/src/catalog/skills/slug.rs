//! A skill's id on a card: lower-case ASCII words joined by hyphens.

use std::collections::HashSet;

use sea_orm::{ColumnTrait, ConnectionTrait, QueryFilter, QuerySelect};
use types::TeamId;

use crate::{
    Result,
    store::{rows::skill, scoped::Scoped},
};

/// Leaves room for a number within the 64 characters that SKILL.md allows a name.
const LONGEST: usize = 56;

/// The slug of `name`, numbered if the team already has it.
pub(super) async fn unused(db: &impl ConnectionTrait, team: TeamId, name: &str) -> Result<String> {
    let plain = of(name);
    let alike = skill::Entity::owned_by(team)
        .filter(skill::Column::Slug.starts_with(&plain))
        .select_only()
        .column(skill::Column::Slug);
    let taken: HashSet<String> = alike.into_tuple().all(db).await?.into_iter().collect();
    let (mut slug, mut number) = (plain.clone(), 1);
    while taken.contains(&slug) {
        number += 1;
        slug = format!("{plain}-{number}");
    }
    Ok(slug)
}

fn of(name: &str) -> String {
    let latin = deunicode::deunicode_with_tofu(name, " ").to_ascii_lowercase().replace('\'', "");
    let words: Vec<_> = latin.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-");
    slug.truncate(LONGEST);
    match slug.trim_end_matches('-') {
        "" => "skill".into(),
        slug => slug.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_gives_a_readable_slug() {
        assert_eq!(of("  Returns & refunds (EU) "), "returns-refunds-eu");
        assert_eq!(of("Größe ändern"), "grosse-andern");
        assert_eq!(of("Возврат товара"), "vozvrat-tovara");
        assert_eq!(of("北京"), "bei-jing");
        assert_eq!(of("?!"), "skill");
        assert_eq!(of(&"abcdefg ".repeat(20)).len(), LONGEST - 1);
    }
}
