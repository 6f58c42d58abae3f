//! The reader's findings and diffs, as the cabinet and the management API show them.

use a2a::{card::Card, diff::Diff};
use serde_json::Value;
use types::review::{CardChange, CardDiff, Finding, Layer, Severity};

use crate::{Error, Result};

/// What makes one of our own cards hard for a router to choose.
pub fn advice(card: &Value) -> Result<Vec<Finding>> {
    Ok(findings(read(card)?.advice()))
}

/// What changed between two of our own cards.
pub fn diff(old: &Value, new: &Value) -> Result<CardDiff> {
    Ok(changes(Diff::between(&read(old)?, &read(new)?)))
}

fn read(card: &Value) -> Result<Card> {
    Card::from_json(card.clone()).map_err(|cause| Error::conflict(format!("The card cannot be reviewed: {cause}.")))
}

pub fn findings(findings: Vec<a2a::card::Finding>) -> Vec<Finding> {
    let view = |a2a::card::Finding { severity, path, message, remedy }| {
        let severity = match severity {
            a2a::card::Severity::Error => Severity::Error,
            a2a::card::Severity::Warning => Severity::Warning,
            a2a::card::Severity::Advice => Severity::Advice,
        };
        Finding { severity, path, message, remedy }
    };
    findings.into_iter().map(view).collect()
}

pub fn changes(diff: Diff) -> CardDiff {
    let view = |a2a::diff::Change { layer, breaking, summary, before, after, .. }| {
        let layer = match layer {
            a2a::diff::Layer::Identity => Layer::Identity,
            a2a::diff::Layer::Capability => Layer::Capability,
            a2a::diff::Layer::Contract => Layer::Contract,
            a2a::diff::Layer::Trust => Layer::Trust,
        };
        CardChange { layer, breaking, summary, before, after }
    };
    CardDiff { breaking: diff.is_breaking(), changes: diff.changes.into_iter().map(view).collect() }
}
