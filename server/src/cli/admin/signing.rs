use anyhow::Result;
use domain::publishing::{signing, signing::KeyAdmin};
use types::{PageQuery, signing::SigningRotation};

use crate::cli::StoreArgs;

pub async fn list_keys(store: &StoreArgs) -> Result<()> {
    let db = store.open_existing_db().await?;
    let mut query = PageQuery::default();
    loop {
        let page = signing::keys_in(&db, &query).await?;
        for key in page.items {
            let state = format!("{:?}", key.state).to_lowercase();
            let until = key.signs_until.map(|until| format!(" until {until}")).unwrap_or_default();
            println!("{}  {state:11}  from {}{until}", key.fingerprint, key.created_at);
        }
        query.cursor = page.next_cursor;
        if query.cursor.is_none() {
            return Ok(db.close().await?);
        }
    }
}

#[derive(clap::Args)]
pub struct RotateKey {
    /// How long the old key signs beside the new one; a week unless given
    #[arg(long, env = "DOORPLATE_OVERLAP_HOURS", value_name = "N")]
    overlap_hours: Option<u32>,
}

impl RotateKey {
    pub async fn run(self, store: &StoreArgs) -> Result<()> {
        let db = store.open_existing_db().await?;
        let vault = store.open_vault(&db).await?;
        let admin = KeyAdmin::command_line(&db, &vault).await?;
        let rotation = SigningRotation { overlap_seconds: self.overlap_hours.map(|hours| hours.saturating_mul(3600)) };
        println!("{}", signing::rotate(admin, rotation).await?.fingerprint);
        Ok(db.close().await?)
    }
}

#[derive(clap::Args)]
pub struct WithdrawKey {
    /// As `doorplate admin signing-keys` lists it
    #[arg(allow_hyphen_values = true)]
    fingerprint: String,
}

impl WithdrawKey {
    pub async fn run(self, store: &StoreArgs) -> Result<()> {
        let db = store.open_existing_db().await?;
        let vault = store.open_vault(&db).await?;
        let admin = KeyAdmin::command_line(&db, &vault).await?;
        signing::withdraw(admin, &self.fingerprint).await?;
        println!("Withdrew the key. Tell the partners who pinned it.");
        Ok(db.close().await?)
    }
}
