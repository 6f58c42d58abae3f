//! Agents and partners get slugs, made from their names. Of two with one name, the older gets the plain slug.

use std::collections::HashSet;

use sea_orm_migration::prelude::*;
use uuid::Uuid;

/// Each table, the slug of a name that has no letters, and the column whose value frees a slug.
const TABLES: [(&str, &str, &str); 2] = [("agents", "agent", "deleted_at"), ("partners", "partner", "revoked_at")];
const LONGEST: usize = 56;

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0016_names"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        for (table, fallback, ended_at) in TABLES {
            db.execute_unprepared(&format!("ALTER TABLE {table} ADD COLUMN slug text NOT NULL DEFAULT ''")).await?;
            let mut rows = Query::select();
            rows.columns(["id", "team_id", "name", ended_at]).from(table).order_by("id", Order::Asc);
            let mut taken = HashSet::new();
            for row in db.query_all(&rows).await? {
                let (id, team, name, ended): (Uuid, Uuid, String, Option<i64>) = row.try_get_many_by_index()?;
                let plain = slug_of(&name, fallback);
                let (mut slug, mut number) = (plain.clone(), 1);
                while ended.is_none() && !taken.insert((team, slug.clone())) {
                    number += 1;
                    slug = format!("{plain}-{number}");
                }
                db.execute(Query::update().table(table).value("slug", slug).and_where(Expr::col("id").eq(id))).await?;
            }
            let index =
                format!("CREATE UNIQUE INDEX {table}_by_slug ON {table} (team_id, slug) WHERE {ended_at} IS NULL");
            db.execute_unprepared(&index).await?;
        }
        Ok(())
    }
}

/// A copy of the domain's rule, since a migration must go on doing what it did when that rule changes.
fn slug_of(name: &str, fallback: &str) -> String {
    let latin = deunicode::deunicode_with_tofu(name, " ").to_ascii_lowercase().replace('\'', "");
    let words: Vec<_> = latin.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-");
    slug.truncate(LONGEST);
    Some(slug.trim_end_matches('-')).filter(|slug| !slug.is_empty()).unwrap_or(fallback).into()
}
