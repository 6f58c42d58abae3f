//! The totals that a batch of task writes adds to: conversations, usage and meters.

use std::{collections::BTreeMap, sync::LazyLock};

use types::{AgentId, ConversationId, TeamId, Timestamp, tasks::TaskState};
use uuid::Uuid;

use crate::{
    Result,
    base::rate::{self, CLOCK_SKEW},
    engines::Usage,
    publishing::access::LimitPeriod,
    store::{
        db::{Session, Sql},
        rows::{conversation, meter, usage},
    },
    tasks::{ConversationKey, TaskRecord, limits::now_nanos},
};

/// What one write adds to the totals.
#[derive(Clone, Copy, Default)]
pub(crate) struct Charge {
    pub opened: bool,
    /// The share of the caller's minute, in nanoseconds.
    pub drawn: i64,
    /// Set when a turn ended: how long it took.
    pub turn_millis: Option<i64>,
    pub failed: bool,
    pub spent: Usage,
    /// Whether `spent` is a model's turn's total, of which its reservation may have been charged a part.
    pub has_reservation: bool,
    /// The agent's price, if the turn completed a partner's task. It is on top of the cost in `spent`.
    pub price: i64,
    /// How much the task has grown. The writer works it out.
    pub stored_bytes: i64,
}

impl Charge {
    /// Adds `price` to the charge and to the task's cost if the task is completed, which happens to a task only once.
    pub fn with_price(self, task: &mut TaskRecord, price: i64) -> Self {
        let price = if task.state == TaskState::Completed { price } else { 0 };
        task.usage.cost += price;
        Self { price, ..self }
    }
}

/// Sorted by key, so that replicas lock the rows in one order.
pub(crate) struct Ledger {
    now: Timestamp,
    now_nanos: i64,
    conversations: BTreeMap<ConversationId, conversation::Model>,
    usage: BTreeMap<(TeamId, Uuid, AgentId), usage::Model>,
    meters: BTreeMap<Uuid, meter::Model>,
}

impl Ledger {
    pub fn new() -> Self {
        let (conversations, usage, meters) = Default::default();
        Self { now: Timestamp::now(), now_nanos: now_nanos(), conversations, usage, meters }
    }

    pub fn add(&mut self, to: &ConversationKey, charge: &Charge) {
        let now = self.now;
        if charge.opened {
            let row = self.conversations.entry(to.id).or_insert(conversation::Model {
                id: to.id,
                team_id: to.team,
                agent_id: to.agent,
                kind: to.kind,
                caller_id: to.caller,
                tasks: 0,
                created_at: now,
                last_active_at: now,
            });
            row.tasks += 1;
        }
        let tokens = charge.spent.input_tokens + charge.spent.output_tokens;
        for (caller_id, agent_id) in [(to.caller, to.agent), (Uuid::nil(), AgentId::NIL)] {
            let row = self.usage.entry((to.team, caller_id, agent_id)).or_insert(usage::Model {
                team_id: to.team,
                caller_id,
                day: now.day(),
                agent_id,
                tasks: 0,
                failures: 0,
                input_tokens: 0,
                output_tokens: 0,
                estimated_tokens: 0,
                cost: 0,
                turns: 0,
                turn_millis: 0,
            });
            row.tasks += i64::from(charge.opened);
            row.failures += i64::from(charge.failed);
            row.input_tokens += charge.spent.input_tokens;
            row.output_tokens += charge.spent.output_tokens;
            row.estimated_tokens += if charge.spent.estimated { tokens } else { 0 };
            row.cost += charge.spent.cost + charge.price;
            row.turns += i64::from(charge.turn_millis.is_some());
            row.turn_millis += charge.turn_millis.unwrap_or(0);
        }
        if let Some(period) = LimitPeriod::of(to.kind) {
            let row = self.meters.entry(to.caller).or_insert_with(|| meter::Model {
                caller_id: to.caller,
                rate_debt_until: self.now_nanos,
                drawn_at: self.now_nanos,
                stored_bytes: 0,
                month: period.start(now),
                month_tokens: 0,
                month_tasks: 0,
            });
            row.rate_debt_until += charge.drawn;
            row.stored_bytes += charge.stored_bytes;
            row.month_tokens += tokens;
            row.month_tasks += i64::from(charge.opened);
        }
    }

    /// Returns the meters as they now stand.
    pub async fn store(self, db: Session<'_>) -> Result<Vec<meter::Model>> {
        db.insert(&Vec::from_iter(self.conversations.values()), CONVERSATION_MERGE).await?;
        db.insert(&Vec::from_iter(self.usage.values()), &USAGE_MERGE).await?;
        if self.meters.is_empty() {
            return Ok(Vec::new());
        }
        db.insert(&Vec::from_iter(self.meters.values()), &METER_MERGE).await?;
        let drawn_on = Sql::select_where::<meter::Entity>().text("partner_id");
        db.rows(drawn_on.among(&Vec::from_iter(self.meters.into_keys())), |row| row.model::<meter::Entity>()).await
    }
}

const CONVERSATION_MERGE: &str = "ON CONFLICT (id) DO UPDATE \
    SET last_active_at = excluded.last_active_at, tasks = conversations.tasks + excluded.tasks";

static USAGE_MERGE: LazyLock<String> = LazyLock::new(|| {
    let totals =
        ["tasks", "failures", "input_tokens", "output_tokens", "estimated_tokens", "cost", "turns", "turn_millis"];
    let sums = totals.map(|name| format!("{name} = usage.{name} + excluded.{name}"));
    format!("ON CONFLICT (team_id, caller_id, agent_id, day) DO UPDATE SET {}", sums.join(", "))
});

/// A meter that was last drawn on by a clock that was ahead starts afresh, and its month is counted again from the usage.
static METER_MERGE: LazyLock<String> = LazyLock::new(|| {
    let was_ahead = format!("meters.drawn_at > excluded.drawn_at + {}", rate::nanos(CLOCK_SKEW));
    let debt = format!(
        "excluded.rate_debt_until + CASE WHEN {was_ahead} OR meters.rate_debt_until < excluded.drawn_at THEN 0 \
         ELSE meters.rate_debt_until - excluded.drawn_at END"
    );
    let month =
        format!("CASE WHEN meters.month < excluded.month OR {was_ahead} THEN excluded.month ELSE meters.month END");
    let within_month = |name: &str, used: &str| {
        format!(
            "CASE WHEN meters.month < excluded.month THEN excluded.{name} \
             WHEN meters.month > excluded.month AND {was_ahead} THEN (SELECT coalesce(sum({used}), 0) FROM usage \
             WHERE usage.team_id = (SELECT team_id FROM conversations WHERE caller_id = meters.partner_id LIMIT 1) \
             AND usage.caller_id = meters.partner_id AND usage.day >= excluded.month) \
             ELSE meters.{name} + excluded.{name} END"
        )
    };
    let (tokens, tasks) =
        (within_month("month_tokens", "input_tokens + output_tokens"), within_month("month_tasks", "tasks"));
    format!(
        "ON CONFLICT (partner_id) DO UPDATE SET drawn_at = excluded.drawn_at, rate_debt_until = {debt}, month = {month}, \
         stored_bytes = meters.stored_bytes + excluded.stored_bytes, month_tokens = {tokens}, month_tasks = {tasks}"
    )
});
