//! Figures, bar charts and meters. Sizes are SVG attributes, since the content security policy allows no inline style.

use leptos::prelude::*;
use types::Timestamp;

use super::day_name;

#[derive(Clone, Copy)]
pub enum Colour {
    Accent,
    Pale,
    Warn,
    Bad,
}

impl Colour {
    fn class(self) -> &'static str {
        match self {
            Self::Accent => "series-accent",
            Self::Pale => "series-pale",
            Self::Warn => "series-warn",
            Self::Bad => "series-bad",
        }
    }
}

pub struct Series {
    pub name: String,
    pub colour: Colour,
    /// One for each day.
    pub values: Vec<i64>,
}

impl Series {
    pub fn of<T>(name: impl Into<String>, colour: Colour, days: &[T], value: impl Fn(&T) -> i64) -> Self {
        Self { name: name.into(), colour, values: days.iter().map(value).collect() }
    }
}

/// One bar a day, with the series stacked.
pub fn bar_chart(days: &[Timestamp], series: &[Series], spell: fn(i64) -> String) -> AnyView {
    let total = |day: usize| series.iter().map(|series| series.values[day]).sum::<i64>();
    let Some(top) = (0..days.len()).map(total).max().filter(|peak| *peak > 0).map(round_up) else {
        return view! { <p class="blank-chart hint">"None in this period"</p> }.into_any();
    };

    let bar = |(day, date): (usize, &Timestamp)| {
        let mut ceiling = 100.0;
        let mut tip = day_name(*date);
        let mut blocks = Vec::new();
        for series in series {
            let value = series.values[day];
            tip += &format!("\n{}: {}", series.name, spell(value));
            if value > 0 {
                let height = (value as f64 / top as f64 * 100.0).max(1.0);
                ceiling -= height;
                let (y, height) = (format!("{ceiling:.1}"), format!("{height:.1}"));
                blocks.push(view! { <rect class=series.colour.class() width="1" y=y height=height /> });
            }
        }
        let class = if day * 2 >= days.len() { "bar late" } else { "bar" };
        view! {
            <div class=class>
                <svg viewBox="0 0 1 100" preserveAspectRatio="none">
                    {blocks}
                </svg>
                <span class="tip">{tip}</span>
            </div>
        }
    };
    let peak = |series: &Series| {
        format!("{} at most {}", series.name, spell(series.values.iter().copied().max().unwrap_or(0)))
    };
    let summary = format!("By day: {}", series.iter().map(peak).collect::<Vec<_>>().join(", "));
    let marks = [days.first(), days.get(days.len() / 2), days.last()].into_iter().flatten();
    let marks = marks.map(|day| view! { <span>{day_name(*day)}</span> }).collect_view();
    let scale = [top, top / 2, 0].into_iter().map(|value| view! { <span>{spell(value)}</span> }).collect_view();
    let bars = days.iter().enumerate().map(bar).collect_view();
    let legend =
        series.iter().map(|series| view! { <li class=series.colour.class()>{series.name.clone()}</li> }).collect_view();
    view! {
        <div class="chart" role="img" aria-label=summary>
            <div class="scale">{scale}</div>
            <div class="bars">{bars}</div>
            <div class="days">{marks}</div>
            <ul class="legend">{legend}</ul>
        </div>
    }
    .into_any()
}

/// A round top for a scale, whose half is round too.
fn round_up(peak: i64) -> i64 {
    let magnitude = 10_i64.pow(peak.ilog10());
    [2, 4, 6, 8, 10].map(|step| magnitude.saturating_mul(step)).into_iter().find(|top| *top >= peak).unwrap_or(peak)
}

/// A share of a whole. The text beside it says the same in words.
pub fn meter(used: i64, allowed: i64, colour: Colour) -> AnyView {
    let percent = (used as f64 / allowed.max(1) as f64 * 100.0).min(100.0);
    view! {
        <svg class="meter" viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
            <rect class=colour.class() height="1" width=format!("{percent:.1}") />
        </svg>
    }
    .into_any()
}

/// One entry of a `<dl class="figures">`.
pub fn figure(label: &'static str, value: String, detail: impl Into<String>) -> AnyView {
    view! {
        <div>
            <dt>{label}</dt>
            <dd class="value">{value}</dd>
            <dd class="hint">{detail.into()}</dd>
        </div>
    }
    .into_any()
}
