//! Keeping one agent from being in a directory twice.

use a2a_client::discovery::card_base;
use sea_orm::{ColumnTrait, ConnectionTrait, QueryFilter};

use super::{
    access::Access,
    assessment::{Assessment, StoredCard},
};
use crate::{Error, Result, catalog::Catalog, people::Member, store::rows::counterparty};

/// Refuses a card that another counterparty has, unless it comes with a second key or another endpoint to call.
pub(super) async fn refuse(app: &Catalog, db: &impl ConnectionTrait, member: &Member, new: &Assessment) -> Result<()> {
    use counterparty::Column::{Id, Origin};
    let (access, endpoint) = (Access::unseal(app, &new.row)?, &new.stored.pin.terms.endpoint);
    let others = member.rows::<counterparty::Entity>().filter(Origin.eq(&new.row.origin)).filter(Id.ne(new.row.id));
    for other in others.all(db).await? {
        let known = Access::unseal(app, &other)?;
        // One agent's card can be at several addresses, such as its link and its endpoint.
        let is_same_agent = other.route.is_some() && (&other.route, &other.name) == (&new.row.route, &new.row.name);
        let is_same_card = is_same_agent || card_base(&known.url) == card_base(&access.url);
        let is_second_key = known.has_credential() && access.has_credential() && !known.has_same_credential(&access);
        if !is_same_card || is_second_key {
            continue;
        }
        if endpoint.is_none() || StoredCard::load(db, other.id).await?.pin.terms.endpoint == *endpoint {
            let message =
                format!("The directory has this card already, as “{}”. Change its settings there.", other.name);
            return Err(Error { field: Some("url".into()), ..Error::conflict(message) });
        }
    }
    Ok(())
}
