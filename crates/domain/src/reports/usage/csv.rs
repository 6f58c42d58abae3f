//! Usage for a spreadsheet: a line per partner, agent and day.

use std::sync::Arc;

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};
use types::{Period, conversations::VISITORS, usage::UsageFilter};
use uuid::Uuid;

use super::sums::{Scope, Sums};
use crate::{
    Error, Result,
    people::Member,
    reports::names::Names,
    store::rows::{usage, usage::Column},
    tasks::Tasks,
};

/// The byte-order mark is what makes Excel read the names as UTF-8.
const HEADER: &str = "\u{feff}day,partner_id,partner,agent_id,agent,tasks,failures,input_tokens,output_tokens,\
                      estimated_tokens,cost_usd,mean_latency_millis\r\n";
const LINES_AT_ONCE: u64 = 1_000;

/// Members' own chats are the lines without a partner. Those of visitors have a name and no id.
pub async fn csv(
    app: &Tasks,
    member: &Member,
    filter: &UsageFilter,
    period: &Period,
) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
    let (app, scope) = (app.clone(), Arc::new(super::scope(app, member, filter, period).await?));
    let lines = stream::try_unfold(None, move |after| next_lines(app.clone(), scope.clone(), after));
    Ok(stream::iter([Ok(HEADER.into())]).chain(lines))
}

async fn next_lines(
    app: Tasks,
    scope: Arc<Scope>,
    after: Option<usage::Model>,
) -> Result<Option<(Bytes, Option<usage::Model>)>> {
    let key = [Column::CallerId, Column::AgentId, Column::Day];
    let rows = usage::Entity::find()
        .filter(Column::TeamId.eq(scope.team))
        .filter(Column::CallerId.ne(Uuid::nil()))
        .filter(scope.within_days())
        .apply_if(scope.callers.clone(), |rows, callers| rows.filter(Column::CallerId.is_in(callers)))
        .apply_if(scope.agents.clone(), |rows, agents| rows.filter(Column::AgentId.is_in(agents)))
        .apply_if(after, |rows, last| {
            let place = Expr::tuple([last.caller_id.into(), last.agent_id.into(), last.day.into()]);
            rows.filter(Expr::tuple(key.map(Expr::col)).gt(place))
        });
    let mut rows = key.into_iter().fold(rows, QueryOrder::order_by_asc).limit(LINES_AT_ONCE).all(&app.db.read).await?;
    let names = Names::of(&app.db.read, rows.iter().map(|row| (row.caller_id, row.agent_id.0))).await?;

    let mut lines = ::csv::WriterBuilder::new().terminator(::csv::Terminator::CRLF).from_writer(Vec::new());
    for row in &rows {
        let is_visitors = row.caller_id == row.agent_id.0;
        let (totals, partner) = (Sums::from(row).totals(), names.get(row.caller_id).filter(|_| !is_visitors));
        let line = (
            row.day.utc().date_naive().to_string(),
            partner.map(|_| row.caller_id),
            partner.or(is_visitors.then_some(VISITORS)).map(as_text),
            row.agent_id,
            names.get(row.agent_id.0).map(as_text),
            [totals.tasks, totals.failures, totals.input_tokens, totals.output_tokens, totals.estimated_tokens],
            format!("{}.{:06}", totals.cost / 1_000_000, totals.cost % 1_000_000),
            totals.mean_latency_millis,
        );
        lines.serialize(line).map_err(Error::internal)?;
    }
    let lines = lines.into_inner().map_err(Error::internal)?;
    Ok(rows.pop().map(|last| (lines.into(), Some(last))))
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula, a number, a date or a truth value.
fn as_text(name: &str) -> String {
    let is_formula = |cell: &str| {
        let start = cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let is_number = name.contains(|c: char| c.is_ascii_digit()) && !name.contains(char::is_alphabetic);
    let is_value = is_number || name.parse::<f64>().is_ok() || name.to_lowercase().parse::<bool>().is_ok();
    // Where the list separator is a semicolon, a cell also begins after each of those.
    let cells = name.split(';').map(|cell| if is_value || is_formula(cell) { format!("'{cell}") } else { cell.into() });
    cells.collect::<Vec<String>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn only_what_a_spreadsheet_would_compute_gets_an_apostrophe() {
        for name in ["=1+1", "+49 30", "-x", "@SUM(A1)", "＝1", "007", "1e5", "3/4", "TRUE", "\"=1"] {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        for name in ["Freight, Inc.", "3M", "Café 24", "a=b", "North; South"] {
            assert_eq!(as_text(name), name);
        }
        assert_eq!(as_text("North;=1+1"), "North;'=1+1");
    }
}
