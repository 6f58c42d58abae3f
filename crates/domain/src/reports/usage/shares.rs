//! Each partner's or agent's part of the use.

use std::{cmp::Reverse, collections::HashMap};

use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};
use types::{
    PageQuery, Period,
    conversations::VISITORS,
    usage::{ShareOrder, UsageFilter, UsageShare, UsageShares, UsageTotals},
};
use uuid::Uuid;

use super::{scope, sums::Sums};
use crate::{
    Result,
    base::paging,
    people::Member,
    store::rows::{agent, conversation, partner, usage::Column},
    tasks::Tasks,
};

/// An id, a name, whether it is deleted, whether it stands for visitors, and whether the search keeps it.
type Named = (Uuid, String, bool, bool, bool);

/// The partners that have ever called, and each agent's visitors, each with its use in the period.
pub async fn by_partner(
    app: &Tasks,
    member: &Member,
    filter: &UsageFilter,
    period: &Period,
    order: ShareOrder,
    query: &PageQuery,
) -> Result<UsageShares> {
    use partner::Column::{Id, Name};
    let sums = scope(app, member, filter, period).await?.sums_by(&app.db.read, Column::CallerId).await?;
    let callers = member.rows::<partner::Entity>().filter(has_talked(filter, conversation::Column::CallerId, Id));
    let callers = callers.select_only().columns([Id, Name]).expr(Expr::cust("FALSE")).expr(Expr::cust("FALSE"));
    let mut callers: Vec<Named> =
        callers.expr(paging::matching(query, &[Name])?).into_tuple().all(&app.db.read).await?;
    callers.extend(visitors(app, member, filter, query).await?);
    shares(callers, sums, order, query)
}

/// An agent's visitors call under the agent's own id.
async fn visitors(app: &Tasks, member: &Member, filter: &UsageFilter, query: &PageQuery) -> Result<Vec<Named>> {
    use agent::Column::{DeletedAt, Id, Name, TeamId};
    let visited = agent::Entity::find().filter(TeamId.eq(member.team()));
    let visited = visited.filter(has_talked(filter, conversation::Column::CallerId, Id));
    let visited = visited.select_only().columns([Id, Name]).expr(DeletedAt.is_not_null()).expr(Expr::cust("TRUE"));
    let visited: Vec<Named> = visited.expr(paging::matching(query, &[Name])?).into_tuple().all(&app.db.read).await?;
    let named =
        |(id, agent, deleted, visitors, is_kept)| (id, format!("{VISITORS} of {agent}"), deleted, visitors, is_kept);
    Ok(visited.into_iter().map(named).collect())
}

/// The agents that have ever been called, each with its use in the period.
pub async fn by_agent(
    app: &Tasks,
    member: &Member,
    filter: &UsageFilter,
    period: &Period,
    order: ShareOrder,
    query: &PageQuery,
) -> Result<UsageShares> {
    use agent::Column::{DeletedAt, Id, Name, TeamId};
    let sums = scope(app, member, filter, period).await?.sums_by(&app.db.read, Column::AgentId).await?;
    // The deleted ones too, or the shares would not add up.
    let called = agent::Entity::find().filter(TeamId.eq(member.team()));
    let called = called.filter(has_talked(filter, conversation::Column::AgentId, Id));
    let called = called.select_only().columns([Id, Name]).expr(DeletedAt.is_not_null()).expr(Expr::cust("FALSE"));
    shares(called.expr(paging::matching(query, &[Name])?).into_tuple().all(&app.db.read).await?, sums, order, query)
}

/// Whether the partner or agent with this `id` is the `side` of a conversation within the filter.
fn has_talked(filter: &UsageFilter, side: conversation::Column, id: impl ColumnTrait) -> Expr {
    let within = conversation::Entity::find()
        .apply_if(filter.partner, |found, partner| found.filter(conversation::Column::CallerId.eq(partner.0)))
        .apply_if(filter.agent, |found, agent| found.filter(conversation::Column::AgentId.eq(agent)))
        .select_only()
        .column(side);
    if *filter == UsageFilter::default() {
        Expr::exists(within.filter(side.into_expr().equals(id.as_column_ref())).into_query())
    } else {
        id.in_subquery(within.into_query())
    }
}

fn shares(
    named: Vec<Named>,
    mut sums: HashMap<Uuid, Sums>,
    order: ShareOrder,
    query: &PageQuery,
) -> Result<UsageShares> {
    let mut of_named: HashMap<_, _> = named.iter().filter_map(|(id, ..)| sums.remove_entry(id)).collect();
    let share = |(id, name, deleted, visitors, is_kept): Named| {
        is_kept.then(|| UsageShare {
            id,
            name,
            visitors,
            deleted,
            totals: of_named.get(&id).copied().unwrap_or_default().totals(),
        })
    };
    let mut shares: Vec<_> = named.into_iter().filter_map(share).collect();
    shares.sort_by_cached_key(|share| {
        let name = (order == ShareOrder::Name).then(|| share.name.to_lowercase());
        (name, Reverse((figures(&share.totals, order), share.id)))
    });
    if let Some(cursor) = query.cursor.as_deref().filter(|cursor| !cursor.is_empty()) {
        let last = cursor.parse::<Uuid>().ok().and_then(|last| shares.iter().position(|share| share.id == last));
        shares.drain(..=last.ok_or_else(paging::bad_cursor)?);
    }
    let page = paging::cut(shares, paging::limit(query)?, |last| last.id.to_string());
    for share in &page.items {
        of_named.remove(&share.id);
    }
    let (others, members) = (Sums::of(of_named.values()).totals(), Sums::of(sums.values()).totals());
    Ok(UsageShares { items: page.items, next_cursor: page.next_cursor, others, members })
}

/// The figure to sort by, and then the calls, which tell apart those that cost nothing.
fn figures(totals: &UsageTotals, order: ShareOrder) -> Option<(i64, i64)> {
    let figure = match order {
        ShareOrder::Newest | ShareOrder::Name => return None,
        ShareOrder::Spend => totals.cost,
        ShareOrder::Calls => totals.tasks,
        ShareOrder::Failures => totals.failures,
        ShareOrder::Tokens => totals.tokens(),
        ShareOrder::Latency => totals.mean_latency_millis?,
    };
    Some((figure, totals.tasks))
}
