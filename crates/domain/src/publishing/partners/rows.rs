//! A partner's row within a change.

use sea_orm::{ActiveModelTrait, ActiveValue::NotSet, IntoActiveModel};
use types::PartnerId;

use crate::{
    Error, Result,
    people::Member,
    store::{change::Change, rows::partner},
};

pub(super) async fn find_unrevoked(change: &Change, member: &Member, id: PartnerId) -> Result<partner::Model> {
    let unrevoked = Some(member.find(change.db(), id).await?).filter(|row| row.revoked_at.is_none());
    unrevoked.ok_or_else(|| Error::conflict("This partner's key is revoked for good. Create a new partner."))
}

pub(super) async fn store(change: &Change, row: &partner::Model) -> Result<()> {
    // The last use is written from outside any change, and may be newer than this row.
    let edited = partner::ActiveModel { last_used_at: NotSet, ..row.clone().into_active_model().reset_all() };
    edited.update(change.db()).await?;
    Ok(())
}
