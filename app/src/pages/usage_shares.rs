//! The use by partner or by agent, as a table that can be sorted and that adds up.

use leptos::prelude::*;
use types::{
    AgentId, PartnerId, Result, TeamId,
    cabinet::TeamPage,
    usage::{ShareOrder, UsageShare, UsageShares, UsageTotals},
};

use crate::{href::href, query::Query, ui::*};

const COLUMNS: &[&str] = &["Name", "Calls", "Failures", "Tokens", "Spend", "Latency"];
const FIRST_ORDER: ShareOrder = ShareOrder::Spend;

pub fn order(query: &Query) -> Result<ShareOrder> {
    Ok(query.value(SORT)?.unwrap_or(FIRST_ORDER))
}

pub fn by_partner(team: TeamId, query: &Query, shares: UsageShares, total: &UsageTotals) -> Option<AnyView> {
    panel("By partner", team, query, shares, total, |share| match share.visitors {
        true => TeamPage::AgentChannels(AgentId(share.id)),
        false => TeamPage::Partner(PartnerId(share.id)),
    })
}

pub fn by_agent(team: TeamId, query: &Query, shares: UsageShares, total: &UsageTotals) -> Option<AnyView> {
    panel("By agent", team, query, shares, total, |share| TeamPage::Agent(AgentId(share.id)))
}

fn panel(
    title: &'static str,
    team: TeamId,
    query: &Query,
    UsageShares { items, next_cursor, others, members }: UsageShares,
    total: &UsageTotals,
    page_of: fn(&UsageShare) -> TeamPage,
) -> Option<AnyView> {
    let share = |share: &UsageShare| {
        let address = (!share.deleted).then(|| href(team, page_of(share)));
        row(share.id, subject(&share.name, address, if share.deleted { "Deleted" } else { "" }), &share.totals)
    };
    let sum = |(name, totals): (&'static str, &UsageTotals)| row(name, soft(name), totals);
    let rest = [("On other pages", &others), ("Members' chats", &members)];
    let rest = rest.into_iter().filter(|(_, totals)| **totals != UsageTotals::default());
    let mut rows: Vec<_> = items.iter().map(share).chain(rest.map(sum)).collect();
    if rows.len() > 1 {
        rows.push(sum(("Total", total)));
    }
    (!rows.is_empty()).then(|| {
        let (list, pager) = (sortable_table(query, &wire_name(FIRST_ORDER), COLUMNS, rows), pager(query, next_cursor));
        view! { <Panel title>{list}{pager}</Panel> }.into_any()
    })
}

fn row(key: impl ToString, name: AnyView, totals: &UsageTotals) -> Row {
    let latency = totals.mean_latency_millis.map_or("–".into(), words::millis);
    let [calls, failures, tokens] = [totals.tasks, totals.failures, totals.tokens()].map(words::number);
    let figures = [calls, failures, tokens, words::dollars(totals.cost), latency].map(IntoAny::into_any);
    Row::new(key, [name].into_iter().chain(figures).collect::<Vec<_>>())
}
