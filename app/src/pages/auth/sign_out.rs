use domain::people::sessions;
use leptos::prelude::*;
use types::cabinet::EntryPage;

use crate::{action::*, page_update::PageUpdate};

#[server(prefix = "", endpoint = "auth/sign-out")]
pub async fn sign_out() -> ActionResult {
    sessions::sign_out(&request_context().session).await?;
    Ok(PageUpdate::default().go_to(EntryPage::SignIn))
}
