//! Ways back in for those who have lost an authenticator, or cannot sign on.

use anyhow::Result;
use domain::people::{authenticator, sign_on::identities, teams};

use crate::cli::store::StoreArgs;

#[derive(clap::Args)]
pub struct LockedOut {
    /// The account that is locked out
    #[arg(long, env = "DOORPLATE_EMAIL")]
    email: String,
}

impl LockedOut {
    pub async fn reset_authenticator(self, store: &StoreArgs) -> Result<()> {
        let db = store.open_existing_db().await?;
        authenticator::reset(&db, &self.email).await?;
        println!("Removed the authenticator of {} and ended its sign-ins.", self.email.trim());
        Ok(db.close().await?)
    }

    pub async fn reset_sign_on(self, store: &StoreArgs) -> Result<()> {
        let db = store.open_existing_db().await?;
        identities::reset(&db, &self.email).await?;
        println!("Released {} from its identity at the provider and ended its sign-ins.", self.email.trim());
        Ok(db.close().await?)
    }
}

#[derive(clap::Args)]
pub struct AllowPasswords {
    /// The name or id of a team that requires single sign-on
    #[arg(long, env = "DOORPLATE_TEAM", value_name = "NAME")]
    team: String,
}

impl AllowPasswords {
    pub async fn run(self, store: &StoreArgs) -> Result<()> {
        let db = store.open_existing_db().await?;
        println!("{} no longer requires single sign-on.", teams::allow_passwords(&db, &self.team).await?);
        Ok(db.close().await?)
    }
}
