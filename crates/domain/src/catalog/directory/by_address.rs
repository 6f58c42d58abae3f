//! The counterparty for an address that a member pasted: one that the team has, or a new one.

use a2a_client::discovery::card_base;
use sea_orm::{ColumnTrait, QueryFilter, QueryOrder};
use types::{
    AgentId, CounterpartyId,
    directory::{NewCounterparty, Standing},
};

use super::{
    access::{self, Access},
    assessment::{Assessment, StoredCard},
    edit, fronting,
    tracker::CardTracker,
};
use crate::{
    Error, Result,
    catalog::Catalog,
    people::Member,
    store::{change::Change, rows::counterparty},
};

/// A counterparty that can be called.
pub(crate) struct Callable {
    id: CounterpartyId,
    /// None if the team has it already.
    new: Option<Assessment>,
}

impl Callable {
    /// Reads the card, and stores no new counterparty. The refusal says why `agent` could not call it.
    pub async fn at(app: &Catalog, member: &Member, input: NewCounterparty, agent: AgentId) -> Result<Self> {
        if let Some(known) = known(app, member, &input).await? {
            CardTracker::of(app, &known)?.check(app).await?;
            let row = member.find(&app.db.read, known.id).await?;
            require_callable(&row, agent, "Open it in the directory to approve it.")?;
            return Ok(Self { id: row.id, new: None });
        }
        let new = edit::read_new(app, member, input).await?;
        let remedy = "If the card names the wrong address, give the endpoint to call. \
            Otherwise add it in the directory, where it can be approved.";
        require_callable(&new.row, agent, remedy)?;
        Ok(Self { id: new.row.id, new: Some(new) })
    }

    pub async fn store(self, app: &Catalog, change: &Change, member: &Member) -> Result<CounterpartyId> {
        if let Some(new) = self.new {
            change.record(member.team(), edit::insert(app, change, member, new).await?).await?;
        }
        Ok(self.id)
    }
}

/// The newest with this address that agrees with whatever else was given.
async fn known(app: &Catalog, member: &Member, input: &NewCounterparty) -> Result<Option<counterparty::Model>> {
    let given = Access::new(&input.url, input.key.as_deref(), input.oauth.as_ref(), member.is_operator())?;
    let key_set = access::key_set_address(input.jwks_url.as_deref().unwrap_or_default())?;
    let endpoint = access::endpoint(input.endpoint.as_deref().unwrap_or_default())?;
    let on_origin = counterparty::Column::Origin.eq(a2a_client::trust::origin_of(&given.url));
    let rows = member.rows::<counterparty::Entity>().filter(on_origin).order_by_desc(counterparty::Column::Id);
    for row in rows.all(&app.db.read).await? {
        let stored = Access::unseal(app, &row)?;
        let has_other_credential = given.has_credential() && !given.has_same_credential(&stored);
        if card_base(&stored.url) != card_base(&given.url) || has_other_credential || !agrees(&key_set, &row.jwks_url) {
            continue;
        }
        let terms = StoredCard::load(&app.db.read, row.id).await?.pin.terms;
        if agrees(&endpoint, &terms.endpoint) && agrees(&input.own, &Some(terms.is_own)) {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

fn agrees<T: PartialEq>(given: &Option<T>, stored: &Option<T>) -> bool {
    given.is_none() || given == stored
}

fn require_callable(row: &counterparty::Model, agent: AgentId, if_blocked: &str) -> Result<()> {
    let reasons = row.reasons.parse()?.join(" ");
    let message = match (row.standing, &row.check_error) {
        (Standing::Blocked, _) => format!("“{}” cannot be called yet. {reasons} {if_blocked}", row.name),
        (Standing::Unavailable, _) => format!("“{}” cannot be called. {reasons}", row.name),
        (_, Some(explanation)) => explanation.clone(),
        _ if fronting::leads_to(row, agent) => "That is this very agent's card.".into(),
        (Standing::Trusted | Standing::Pending, None) => return Ok(()),
    };
    Err(Error::invalid("url", message))
}
