//! What an agent, a skill or a partner is called in files, and a skill on a card: lower-case ASCII words joined by hyphens.

use std::collections::HashSet;

use sea_orm::{ColumnTrait, ConnectionTrait, QueryFilter, QuerySelect, Select};
use uuid::Uuid;

use crate::{Error, Result, store::scoped::Scoped};

/// What SKILL.md allows a name.
const LONGEST_WITH_NUMBER: usize = 64;
/// Leaves room for a number.
const LONGEST: usize = 56;

/// The slug of a new row among `rows`: the `given` one, or else that of `name`, numbered if it is taken.
pub(crate) async fn choose<E: Scoped>(
    db: &impl ConnectionTrait,
    rows: Select<E>,
    column: E::Column,
    given: Option<&str>,
    name: &str,
) -> Result<String> {
    let Some(given) = given.map(str::trim) else {
        let plain = of(name, E::NAME);
        let alike = rows.filter(column.starts_with(&plain)).select_only().column(column);
        let taken: HashSet<String> = alike.into_tuple().all(db).await?.into_iter().collect();
        return Ok(numbered(&plain, &taken));
    };
    if let Some(fault) = fault(given, E::NAME) {
        return Err(Error::invalid("slug", fault));
    }
    let Some(id) = rows.filter(column.eq(given)).select_only().column(E::ID).into_tuple::<Uuid>().one(db).await? else {
        return Ok(given.into());
    };
    let taken = Error::conflict(format!("The {} {id} has the slug `{given}` already.", E::NAME));
    Err(Error { field: Some("slug".into()), ..taken })
}

/// What to tell someone whose `text` is no slug.
pub(crate) fn fault(text: &str, kind: &str) -> Option<String> {
    let rule = "lower-case letters, digits and single hyphens";
    (!is_slug(text)).then(|| format!("A slug has up to {LONGEST_WITH_NUMBER} {rule}, such as `{}`.", of(text, kind)))
}

/// `plain`, with a number if it is taken.
pub(crate) fn numbered(plain: &str, taken: &HashSet<String>) -> String {
    let (mut slug, mut number) = (plain.to_owned(), 1);
    while taken.contains(&slug) {
        number += 1;
        slug = format!("{plain}-{number}");
    }
    slug
}

pub(crate) fn is_slug(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    text.len() <= LONGEST_WITH_NUMBER && text.split('-').all(is_word)
}

/// A name without letters or digits gives `kind`.
pub(crate) fn of(name: &str, kind: &str) -> String {
    let latin = deunicode::deunicode_with_tofu(name, " ").to_ascii_lowercase().replace('\'', "");
    let words: Vec<_> = latin.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-");
    slug.truncate(LONGEST);
    match slug.trim_end_matches('-') {
        "" => kind.into(),
        slug => slug.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_gives_a_readable_slug() {
        let of = |name: &str| of(name, "skill");
        assert_eq!(of("  Returns & refunds (EU) "), "returns-refunds-eu");
        assert_eq!(of("Größe ändern"), "grosse-andern");
        assert_eq!(of("Возврат товара"), "vozvrat-tovara");
        assert_eq!(of("北京"), "bei-jing");
        assert_eq!(of("?!"), "skill");
        assert_eq!(of(&"abcdefg ".repeat(20)).len(), LONGEST - 1);
    }
}
