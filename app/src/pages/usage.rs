//! Calls, tokens, cost and latency, as the overview, a partner and an agent all show them.

use domain::reports::usage;
use leptos::prelude::*;
use types::{
    Result, Timestamp,
    usage::{UsageDay, UsageFilter, UsageReport, UsageTotals},
};

use super::period::exact_period;
use crate::{request::MemberRequest, screen::PageResponse, ui::*};

pub async fn csv(MemberRequest { app, member, query, .. }: MemberRequest) -> Result<PageResponse> {
    let filter = UsageFilter { partner: query.value("partner")?, agent: query.value("agent")? };
    let lines = usage::csv(&app, &member, &filter, &exact_period(&query)?).await?;
    Ok(PageResponse::file("usage.csv".into(), "text/csv; charset=utf-8", lines))
}

/// Entries for a `<dl class="figures">`.
pub fn headline(totals: &UsageTotals) -> AnyView {
    let rate = match totals.failures {
        0 => "None failed".into(),
        failures => format!("{:.1}% of calls", failures as f64 * 100.0 / totals.tasks.max(failures) as f64),
    };
    let estimate = if totals.estimated_tokens > 0 { ", partly estimated" } else { "" };
    let latency = totals.mean_latency_millis.map(|millis| format!("{} on average", words::millis(millis)));
    view! {
        {figure("Calls", words::number(totals.tasks), latency.unwrap_or("None yet".into()))}
        {figure("Failures", words::number(totals.failures), rate)}
        {figure("Spend", words::dollars(totals.cost), format!("{} tokens{estimate}", words::compact(totals.tokens())))}
    }
    .into_any()
}

pub fn charts(UsageReport { days, .. }: &UsageReport) -> AnyView {
    let dates: Vec<_> = days.iter().map(|day| day.day).collect();
    let series = |name, colour, value: fn(&UsageTotals) -> i64| {
        Series::of(name, colour, days, |day: &UsageDay| value(&day.totals))
    };
    let chart = |title, series: &[Series], spell| {
        let chart = bar_chart(&dates, series, spell);
        view! { <Panel title>{chart}</Panel> }
    };
    let calls = [
        series("Without failure", Colour::Accent, |day| day.tasks - day.failures),
        series("Failed", Colour::Bad, |day| day.failures),
    ];
    let tokens = [
        series("Input", Colour::Accent, |day| day.input_tokens),
        series("Output", Colour::Pale, |day| day.output_tokens),
    ];
    let cost = [series("For tokens and for completed tasks", Colour::Accent, |day| day.cost)];
    let latency =
        [series("Mean time to the end of a turn", Colour::Accent, |day| day.mean_latency_millis.unwrap_or(0))];
    view! {
        <div class="columns">{chart("Calls", &calls, words::compact)}{chart("Spend", &cost, words::dollars)}</div>
        <div class="columns">{chart("Tokens", &tokens, words::compact)}{chart("Latency", &latency, words::millis)}</div>
    }
    .into_any()
}

/// What a partner has used of each limit, and then the limit.
pub struct MonthlyLimits {
    pub tokens: (i64, i64),
    pub tasks: (i64, Option<i64>),
    /// In bytes, and then in MiB.
    pub storage: (i64, i64),
    pub resets_at: Timestamp,
}

impl MonthlyLimits {
    /// Entries for a `<dl class="figures">`.
    pub fn figures(self) -> Vec<AnyView> {
        let monthly = |label, (used, allowed)| {
            let until = day_name(self.resets_at);
            share_used(
                label,
                used,
                allowed,
                format!("{} of {}, until {until}", words::compact(used), words::compact(allowed)),
            )
        };
        let tasks = match self.tasks {
            (used, Some(cap)) => monthly("Monthly tasks", (used, cap)),
            (used, None) => figure("Monthly tasks", words::number(used), "This month, with no cap"),
        };
        let (stored, room) = (self.storage.0, self.storage.1.saturating_mul(1 << 20));
        let storage =
            share_used("Storage", stored, room, format!("{} of {}", words::bytes(stored), words::bytes(room)));
        vec![monthly("Monthly tokens", self.tokens), tasks, storage]
    }
}

fn share_used(label: &'static str, used: i64, allowed: i64, detail: String) -> AnyView {
    let percent = used.saturating_mul(100) / allowed.max(1);
    let colour = match percent {
        100.. => Colour::Bad,
        80.. => Colour::Warn,
        _ => Colour::Accent,
    };
    view! {
        <div>
            <dt>{label}</dt>
            <dd class="value">{format!("{percent}%")}</dd>
            <dd class="hint">{detail}{meter(used, allowed, colour)}</dd>
        </div>
    }
    .into_any()
}
