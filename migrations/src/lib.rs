//! The schema. It is the same on SQLite and PostgreSQL, but for the index of words. A released migration is never edited.
//!
//! Times are milliseconds since 1970. Money is millionths of a US dollar.

mod m0001_initial;
mod m0002_artifacts;
mod m0003_upstream;
mod m0004_task_limits;
mod m0005_skill_history;
mod m0006_cabinet;
mod m0007_models;
mod m0008_search;
mod m0009_operations;
mod m0010_isolation;
mod m0011_channels;
mod m0012_partner_page;
mod m0013_sign_on;
mod m0014_oauth;
mod m0015_deliveries;
mod m0016_names;

use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTrait;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(m0001_initial::Migration),
            Box::new(m0002_artifacts::Migration),
            Box::new(m0003_upstream::Migration),
            Box::new(m0004_task_limits::Migration),
            Box::new(m0005_skill_history::Migration),
            Box::new(m0006_cabinet::Migration),
            Box::new(m0007_models::Migration),
            Box::new(m0008_search::Migration),
            Box::new(m0009_operations::Migration),
            Box::new(m0010_isolation::Migration),
            Box::new(m0011_channels::Migration),
            Box::new(m0012_partner_page::Migration),
            Box::new(m0013_sign_on::Migration),
            Box::new(m0014_oauth::Migration),
            Box::new(m0015_deliveries::Migration),
            Box::new(m0016_names::Migration),
        ]
    }
}
