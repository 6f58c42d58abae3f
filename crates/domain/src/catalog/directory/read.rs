//! What a member sees of a counterparty.

use a2a_client::verification::PublicKey;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use types::{
    CounterpartyId, Page, PageQuery,
    directory::{Approval, Counterparty, CounterpartyDetail, CounterpartyEvent, Endpoint, Standing},
};

use super::{
    access::Access,
    assessment::{StoredCard, skill_view},
    fronting,
};
use crate::{
    Result,
    base::{off_the_runtime, paging},
    catalog::Catalog,
    people::Member,
    store::{
        json_text::JsonText,
        rows::{counterparty, counterparty_event},
    },
};

pub async fn list(app: &Catalog, member: &Member, query: &PageQuery) -> Result<Page<Counterparty>> {
    use counterparty::Column::{Description, Id, Name, Origin};
    let rows = member.rows::<counterparty::Entity>().filter(paging::matching(query, &[Name, Description, Origin])?);
    views(paging::newest_first(&app.db.read, rows, Id, query).await?, summary)
}

pub async fn get(app: &Catalog, member: &Member, id: CounterpartyId) -> Result<CounterpartyDetail> {
    let db = app.db.begin_read().await?;
    let row = member.find(&db, id).await?;
    let stored = StoredCard::load(&db, id).await?;
    let agents = fronting::agents(&db, member, id).await?;
    drop(db);
    let oauth = Access::unseal(app, &row)?.oauth.map(|oauth| oauth.view());

    off_the_runtime(move || {
        let fingerprints = |keys: &[PublicKey]| keys.iter().map(PublicKey::fingerprint).collect();
        let approval = matches!(row.standing, Standing::Pending | Standing::Blocked).then(|| {
            let verdict = stored.pin.clone().judge(&stored.fetched);
            let (token, keys) = (stored.token(&verdict), fingerprints(&verdict.signers));
            Approval { token, keys, diff: verdict.diff }
        });
        let endpoint = row.route.as_ref().map(JsonText::parse).transpose()?.map(|route| Endpoint {
            url: route.url.into(),
            revision: route.revision.as_str().to_owned(),
            transport: route.transport.name().to_owned(),
            streaming: route.streaming,
            alternatives: route.alternatives.into_iter().map(|other| other.url.into()).collect(),
        });
        Ok(CounterpartyDetail {
            card: stored.fetched.card.document().clone(),
            findings: stored.fetched.card.lint(),
            pinned_keys: fingerprints(stored.pin.keys()),
            skills: stored.skills().iter().map(skill_view).collect(),
            endpoint_override: stored.pin.terms.endpoint.map(Into::into),
            own: stored.pin.terms.is_own,
            jwks_url: row.jwks_url.clone(),
            summary: summary(row)?,
            endpoint,
            oauth,
            approval,
            agents,
        })
    })
    .await
}

/// Newest first.
pub async fn history(
    app: &Catalog,
    member: &Member,
    id: CounterpartyId,
    query: &PageQuery,
) -> Result<Page<CounterpartyEvent>> {
    use counterparty_event::{Column, Entity, Model};
    member.find(&app.db.read, id).await?;
    let events =
        Entity::find().filter(Column::CounterpartyId.eq(id)).filter(paging::matching(query, &[Column::Summary])?);
    let page = paging::newest_first(&app.db.read, events, Column::Id, query).await?;
    views(page, |Model { at, summary, version, standing, diff, .. }| {
        Ok(CounterpartyEvent { at, summary, version, standing, diff: diff.parse()? })
    })
}

fn views<Row, View>(page: Page<Row>, view: impl Fn(Row) -> Result<View>) -> Result<Page<View>> {
    Ok(Page { items: page.items.into_iter().map(view).collect::<Result<_>>()?, next_cursor: page.next_cursor })
}

pub(super) fn summary(row: counterparty::Model) -> Result<Counterparty> {
    Ok(Counterparty {
        id: row.id,
        name: row.name,
        description: row.description,
        version: row.version,
        origin: row.origin,
        has_key: row.has_key,
        signed: row.signed,
        skill_count: row.skill_count.unsigned_abs(),
        standing: row.standing,
        reasons: row.reasons.parse()?,
        checked_at: row.checked_at,
        check_error: row.check_error,
        created_at: row.created_at,
    })
}
