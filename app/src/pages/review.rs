//! A card's summary, findings and diff, as they are shown for a team's own cards and for counterparties'.

use leptos::prelude::*;
use types::{
    cards::{CardExtension, CardPreview, CardSkill},
    review::{CardChange, CardDiff, Finding, Layer, Severity},
};

use crate::ui::*;

#[component]
pub fn CardSummary(
    card: CardPreview,
    /// An address on the card that is not called yet.
    #[prop(optional_no_strip)]
    unapproved: Option<String>,
    /// It can then be called even if the card has no address.
    #[prop(optional)]
    is_on_mcp: bool,
) -> impl IntoView {
    let CardPreview { name, description, skills, input_modes, output_modes, extensions, endpoint } = card;
    let skills = match skills.is_empty() {
        true => view! { <p class="hint">"No skills."</p> }.into_any(),
        false => {
            view! { <ul class="card-summary-skills">{skills.into_iter().map(skill).collect_view()}</ul> }.into_any()
        }
    };
    let modes = (!input_modes.is_empty())
        .then(|| view! { <div>{listed("Takes", &input_modes)} {listed("Gives", &output_modes)}</div> });
    let door = match (endpoint, unapproved) {
        (Some(endpoint), _) => view! {
            {badge(Tone::Good, "Callable")}
            <code>{endpoint}</code>
        }
        .into_any(),
        (None, Some(address)) => view! {
            {badge(Tone::Warn, "Not called until approved")}
            <code>{address}</code>
        }
        .into_any(),
        (None, None) if is_on_mcp => badge(Tone::Good, "Callable over MCP"),
        (None, None) => view! {
            {badge(Tone::Plain, "Not callable")}
            <span class="hint">"The card has no address to call."</span>
        }
        .into_any(),
    };
    view! {
        <div class="card-summary">
            <div>
                <h3>
                    <bdi>{name}</bdi>
                </h3>
                <p class="words">{description}</p>
            </div>
            {skills}
            {modes}
            {extensions.into_iter().map(extension).collect_view()}
            <div class="row">{door}</div>
        </div>
    }
}

fn skill(skill: CardSkill) -> AnyView {
    let examples = Vec::from_iter(skill.examples.iter().map(|example| format!("“{example}”")));
    view! {
        <li>
            <div class="row">
                <strong>
                    <bdi>{skill.name}</bdi>
                </strong>
                {skill.deprecated.then(|| badge(Tone::Warn, "Deprecated"))}
            </div>
            <p class="words hint">{skill.description}</p>
            {listed("Tags", &skill.tags)}
            {listed("Examples", &examples)}
            {listed("Takes", &skill.input_modes)}
            {listed("Gives", &skill.output_modes)}
        </li>
    }
    .into_any()
}

fn extension(CardExtension { uri, description, required }: CardExtension) -> AnyView {
    let kind = if required { badge(Tone::Warn, "Required extension") } else { badge(Tone::Plain, "Extension") };
    view! {
        <div>
            <div class="row">{kind}<code>{uri}</code></div>
            <p class="words hint">{description}</p>
        </div>
    }
    .into_any()
}

/// Nothing for an empty list.
fn listed(label: &'static str, items: &[String]) -> AnyView {
    let items = items.join(", ");
    let line = (!items.is_empty()).then(|| {
        view! {
            <p class="card-summary-list hint">
                <b>{label}</b>
                <bdi>{items}</bdi>
            </p>
        }
    });
    line.into_any()
}

pub fn findings(findings: Vec<Finding>) -> AnyView {
    let finding = |finding: Finding| {
        let severity = match finding.severity {
            Severity::Error => Some(badge(Tone::Bad, "Error")),
            Severity::Warning => Some(badge(Tone::Warn, "Warning")),
            Severity::Advice => None,
        };
        view! {
            <li>
                <div class="row">{severity}<bdi>{finding.message}</bdi></div>
                <p class="hint">
                    <code>{finding.path}</code>
                    " · "
                    <bdi>{finding.remedy}</bdi>
                </p>
            </li>
        }
    };
    view! { <ul class="findings">{findings.into_iter().map(finding).collect_view()}</ul> }.into_any()
}

pub fn verdict(diff: &CardDiff) -> AnyView {
    match (diff.changes.is_empty(), diff.breaking) {
        (true, _) => badge(Tone::Plain, "No change"),
        (_, true) => badge(Tone::Bad, "Breaking"),
        _ if diff.changes.iter().any(|change| change.breaking) => badge(Tone::Warn, "Breaking, in a new major version"),
        (_, false) => badge(Tone::Good, "Additive"),
    }
}

pub fn layered_diff(diff: &CardDiff) -> AnyView {
    let change = |change: &CardChange| {
        let mark = if change.breaking { badge(Tone::Bad, "Breaking") } else { badge(Tone::Good, "Additive") };
        view! {
            <li>
                <div class="row">{mark}<bdi>{change.summary.clone()}</bdi></div>
                {change.before.clone().map(|text| view! { <del class="words bad">{text}</del> })}
                {change.after.clone().map(|text| view! { <ins class="words good">{text}</ins> })}
            </li>
        }
    };
    let layer = |layer: Layer| {
        let changes: Vec<_> = diff.changes.iter().filter(|change| change.layer == layer).map(change).collect();
        let changes = if changes.is_empty() { soft("Unchanged") } else { view! { <ul>{changes}</ul> }.into_any() };
        view! {
            <div>
                <dt>{layer.title()}</dt>
                <dd>{changes}</dd>
            </div>
        }
    };
    view! { <dl class="layers">{Layer::ALL.into_iter().map(layer).collect_view()}</dl> }.into_any()
}
