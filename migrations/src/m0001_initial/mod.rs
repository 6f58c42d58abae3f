use sea_orm_migration::prelude::*;

/// In the order of their foreign keys.
const SUBJECTS: &[&str] = &[
    include_str!("installation.sql"),
    include_str!("accounts.sql"),
    include_str!("agents.sql"),
    include_str!("engines.sql"),
    include_str!("directory.sql"),
    include_str!("cards.sql"),
    include_str!("partners.sql"),
    include_str!("turns.sql"),
];

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0001_initial"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for sql in SUBJECTS {
            manager.get_connection().execute_unprepared(sql).await?;
        }
        Ok(())
    }
}
