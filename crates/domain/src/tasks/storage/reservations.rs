//! The reservations that a batch of task writes makes, charges against and frees.
//!
//! A model's turn always writes its total spend. Its row here says how much of that is charged already, so a write
//! that is repeated, or overtaken by the turn's end, charges nothing twice.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use types::{TaskId, Timestamp};
use uuid::Uuid;

use crate::{
    Result,
    engines::{CallSize, Usage},
    store::{
        db::{Row, Session, Sql},
        rows::{meter, reservation},
    },
};

#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub call: CallSize,
    /// The tokens that the caller may use in its period.
    pub limit: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Grant {
    /// The call may be made, with this cap on its output.
    Cap(i64),
    /// The caller's other calls hold what this one needs, or have waited longer.
    Wait,
    /// The period has only so many tokens left, which is too few.
    Short(i64),
}

#[derive(Default)]
pub(super) struct Reservations {
    rows: BTreeMap<TaskId, reservation::Model>,
    changed: BTreeSet<TaskId>,
    /// Each with the place of its write in the batch.
    wanted: Vec<(usize, TaskId, Wanted)>,
}

impl Reservations {
    pub async fn of(db: Session<'_>, tasks: Vec<TaskId>) -> Result<Self> {
        if tasks.is_empty() {
            return Ok(Self::default());
        }
        let of_tasks = Sql::select_where::<reservation::Entity>().text("task_id").among(&tasks);
        let rows = db.rows(of_tasks, |row| row.model::<reservation::Entity>()).await?;
        let rows = BTreeMap::from_iter(rows.into_iter().map(|row| (row.task_id, row)));
        Ok(Self { rows, ..Self::default() })
    }

    /// Frees the task's reservation, and returns the part of `total` that has yet to be charged.
    pub fn release(&mut self, task: TaskId, total: Usage) -> Usage {
        self.changed.insert(task);
        let Some(row) = self.rows.remove(&task) else { return total };
        Usage {
            input_tokens: (total.input_tokens - row.charged_input_tokens).max(0),
            output_tokens: (total.output_tokens - row.charged_output_tokens).max(0),
            cost: (total.cost - row.charged_cost).max(0),
            ..total
        }
    }

    /// As [`Self::release`], and asks for the turn's next call.
    pub fn renew(&mut self, place: usize, (task, caller): (TaskId, Uuid), total: Usage, wanted: Wanted) -> Usage {
        let waiting_since = self.rows.get(&task).and_then(|row| row.waiting_since);
        let uncharged = self.release(task, total);
        let row = reservation::Model {
            task_id: task,
            caller_id: caller,
            tokens: 0,
            call_input_tokens: 0,
            call_output_tokens: 0,
            call_cost: 0,
            charged_input_tokens: total.input_tokens,
            charged_output_tokens: total.output_tokens,
            charged_cost: total.cost,
            made_at: Timestamp::now(),
            waiting_since,
        };
        self.rows.insert(task, row);
        self.wanted.push((place, task, wanted));
        uncharged
    }

    /// Decides on what was asked for, by the places of the writes. The batch holds the lock on each of the `meters`,
    /// so no other replica decides or charges for those callers until it commits.
    pub async fn store(mut self, db: Session<'_>, meters: &[meter::Model]) -> Result<Vec<(usize, Grant)>> {
        // The row of a task whose write lost stays as it is.
        self.rows.retain(|task, _| self.changed.contains(task));
        if !self.changed.is_empty() {
            db.run(Sql::new("DELETE FROM reservations WHERE task_id").among(&Vec::from_iter(self.changed))).await?;
        }
        if self.rows.is_empty() {
            return Ok(Vec::new());
        }
        let callers = Vec::from_iter(BTreeSet::from_iter(self.rows.values().map(|row| row.caller_id)));
        let sums = Sql::new("SELECT caller_id, CAST(sum(tokens) AS bigint), min(waiting_since) FROM reservations");
        let sums = sums.text(" WHERE caller_id").among(&callers).text(" GROUP BY caller_id");
        let read = |row: Row| Ok((row.get(0)?, (row.get(1)?, row.get::<Option<i64>>(2)?.map(Timestamp))));
        let mut others = HashMap::<Uuid, (i64, Option<Timestamp>)>::from_iter(db.rows(sums, read).await?);

        let (now, mut grants) = (Timestamp::now(), Vec::new());
        self.wanted.sort_by_key(|(_, task, _)| self.rows.get(task).and_then(|row| row.waiting_since).unwrap_or(now));
        for (place, task, Wanted { call, limit }) in self.wanted {
            let Some(row) = self.rows.get_mut(&task) else { continue };
            let used = meters.iter().find(|meter| meter.caller_id == row.caller_id).map_or(0, |m| m.month_tokens);
            let ((held, first_waiter), since) = (others.entry(row.caller_id).or_default(), row.waiting_since.take());
            let since = since.unwrap_or(now);
            let (grant, tokens) = match first_waiter {
                // Or a stream of small calls would keep a large one waiting.
                Some(first) if *first < since => (Grant::Wait, 0),
                _ => decide(call, limit - used, *held),
            };
            match grant {
                Grant::Cap(cap) => {
                    *held += tokens;
                    (row.tokens, row.call_output_tokens) = (tokens, cap);
                    (row.call_input_tokens, row.call_cost) = (call.input.likely, call.input_cost);
                }
                Grant::Wait => {
                    row.waiting_since = Some(since);
                    *first_waiter = Some(first_waiter.map_or(since, |first| first.min(since)));
                }
                Grant::Short(_) => {}
            }
            grants.push((place, grant));
        }
        db.insert(&Vec::from_iter(self.rows.values()), "").await?;
        Ok(grants)
    }
}

/// The grant, and the tokens to hold for it.
///
/// Calls run side by side only while the most that each can use fits. The period's last ones run one at a time, so at
/// most one call can pass the limit, and only by as much as its request was underestimated.
fn decide(call: CallSize, left: i64, held: i64) -> (Grant, i64) {
    let most = call.input.at_most + call.cap;
    if left < call.least() {
        (Grant::Short(left.max(0)), 0)
    } else if most <= left - held {
        (Grant::Cap(call.cap), most)
    } else if held > 0 {
        (Grant::Wait, 0)
    } else {
        (Grant::Cap(call.cap.min(left - call.input.likely)), left)
    }
}

#[cfg(test)]
mod tests {
    use models::RequestSize;

    use super::*;

    #[test]
    fn a_call_runs_beside_others_or_waits_or_has_its_cap_cut_or_is_refused() {
        let call = CallSize { input: RequestSize { likely: 1_000, at_most: 4_000 }, cap: 16_000, input_cost: 0 };
        assert_eq!(decide(call, 50_000, 30_000), (Grant::Cap(16_000), 20_000));
        assert_eq!(decide(call, 50_000, 30_001), (Grant::Wait, 0));
        assert_eq!(decide(call, 19_000, 0), (Grant::Cap(16_000), 19_000));
        assert_eq!(decide(call, 3_000, 0), (Grant::Cap(2_000), 3_000));
        assert_eq!(decide(call, 1_010, 500), (Grant::Short(1_010), 0));
    }
}
