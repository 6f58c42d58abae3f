//! What a partner reads of its own use. Costs stay with the team.

use sea_orm::EntityTrait;
use types::{
    Period, Timestamp,
    partner_page::{OwnDay, OwnTotals, OwnUsage},
};

use super::sums::{Scope, Sums};
use crate::{
    Result,
    base::time::days_of,
    publishing::access::KeyHolder,
    store::rows::{meter, usage::Column},
    tasks::{Tasks, own::admit_read},
};

/// As many as the longest month has.
const DAYS: u32 = 31;

pub async fn own(app: &Tasks, holder: &KeyHolder) -> Result<OwnUsage> {
    admit_read(app, holder)?;
    let (row, now) = (&holder.known.row, Timestamp::now());
    let days = days_of(&Period { days: Some(DAYS), ..Period::default() })?;
    let scope = Scope { team: row.team_id, days, callers: Some(vec![row.id.0]), agents: None };
    let by_day = scope.sums_by::<Timestamp>(&app.db.read, Column::Day).await?;
    let day = |&day| OwnDay { day, totals: totals(by_day.get(&day).copied().unwrap_or_default()) };
    Ok(OwnUsage {
        messages_per_minute: row.messages_per_minute,
        concurrent_tasks: row.concurrent_tasks,
        monthly_tokens: row.monthly_tokens,
        monthly_tasks: row.monthly_tasks,
        storage_mib: row.storage_mib,
        key_expires_at: row.expires_at,
        since: now.month(),
        resets_at: now.next_month(),
        month: totals(Sums::of(by_day.iter().filter(|(day, _)| **day >= now.month()).map(|(_, sums)| sums))),
        stored_bytes: meter::Entity::find_by_id(row.id.0)
            .one(&app.db.read)
            .await?
            .map_or(0, |meter| meter.stored_bytes),
        days: scope.days.iter().map(day).collect(),
    })
}

fn totals(sums: Sums) -> OwnTotals {
    let all = sums.totals();
    OwnTotals { tasks: all.tasks, failures: all.failures, tokens: all.tokens() }
}
