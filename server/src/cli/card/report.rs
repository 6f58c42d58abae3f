//! What each card command prints, for people and for programs.

use a2a_client::{
    card::Card,
    verification::{Outcome, Verification},
};
use serde_json::{Value, json};
use types::review::{CardDiff, Finding, Severity};

use crate::cli::terminal::{self, counted};

pub struct Report {
    pub text: String,
    pub json: Value,
    pub is_fine: bool,
}

impl Report {
    /// Lines are made safe here, so that no caller can forget to.
    fn new(lines: Vec<String>, json: Value, is_fine: bool) -> Self {
        let lines = lines.into_iter().map(|line| terminal::line(line.trim_end()) + "\n");
        Self { text: lines.collect(), json, is_fine }
    }

    pub fn show(card: &Card) -> Self {
        let mut lines = vec![card.name.clone(), card.description.clone(), String::new()];
        let mut field = |label: &str, values: Vec<String>, none: &str| {
            let values = if values.is_empty() { vec![none.to_owned()] } else { values };
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            lines.extend(labels.zip(values).map(|(label, value)| format!("{label:<16}{value}")));
        };
        let joined = |items: Vec<&str>| Vec::from_iter((!items.is_empty()).then(|| items.join(", ")));
        let features = [
            (card.streaming, "streaming"),
            (card.push_notifications, "push notifications"),
            (card.extended_card, "extended card"),
        ];
        let findings = card.lint();

        field("Version", vec![card.version.clone()], "");
        if let Some(provider) = &card.provider {
            field("Provider", vec![format!("{} {}", provider.organization, provider.url)], "");
        }
        field("Address", card.interfaces.iter().map(ToString::to_string).collect(), "none: readable, not callable");
        field("Authentication", card.schemes.values().map(ToString::to_string).collect(), "none");
        field(
            "Features",
            joined(features.iter().filter(|feature| feature.0).map(|feature| feature.1).collect()),
            "none",
        );
        for extension in &card.extensions {
            let need = if extension.required { "required" } else { "optional" };
            field("Extension", vec![format!("{} ({need})", extension.uri)], "");
        }
        field("Takes", joined(card.input_modes.iter().map(String::as_str).collect()), "not stated");
        field("Gives", joined(card.output_modes.iter().map(String::as_str).collect()), "not stated");
        field("Signed by", card.signer_ids().iter().map(|id| format!("{id} (not checked)")).collect(), "nobody");
        field("Findings", vec![tally(&findings)], "");

        lines.extend([String::new(), counted(card.skills.len(), "skill")]);
        for skill in &card.skills {
            let deprecated = if skill.is_deprecated() { ", deprecated" } else { "" };
            lines.push(format!("  {} ({}{deprecated})", skill.name, skill.id));
            lines.extend((!skill.description.is_empty()).then(|| format!("    {}", skill.description)));
        }
        let mut json = json!(card);
        json["findings"] = json!(findings);
        Self::new(lines, json, true)
    }

    pub fn lint(findings: &[Finding]) -> Self {
        let mut lines = Vec::new();
        for Finding { severity, path, message, remedy } in findings {
            lines.extend([format!("{severity:<9}{path}"), format!("{:9}{message}", ""), format!("{:9}{remedy}", "")]);
        }
        lines.push(tally(findings));
        let errors = count(findings, Severity::Error);
        let json = json!({"errors": errors, "warnings": count(findings, Severity::Warning), "findings": findings});
        Self::new(lines, json, errors == 0)
    }

    pub fn verify(card: &Card, verification: &Verification) -> Self {
        let (mut lines, mut signatures) = (Vec::new(), Vec::new());
        for (number, (entry, outcome)) in (1..).zip(card.signatures.iter().zip(&verification.outcomes)) {
            let id = entry.key_id.as_deref().unwrap_or("without an id");
            let result = match outcome {
                Outcome::Valid { key, form } => format!("valid, over {form}; fingerprint {}", key.fingerprint()),
                Outcome::Invalid => format!("does not hold under the key {id}"),
                Outcome::UnknownKey => format!("the key {id} is not among those given"),
                Outcome::Unusable { reason } => format!("cannot be checked: {reason}"),
            };
            lines.push(format!("Signature {number}: {result}"));
            let mut signature = json!(outcome);
            (signature["key_id"], signature["algorithm"]) = (json!(entry.key_id), json!(entry.algorithm));
            signatures.push(signature);
        }

        let covered: std::collections::HashSet<_> = verification.covered.iter().collect();
        let uncovered = Vec::from_iter(card.interfaces.iter().filter(|interface| !covered.contains(interface)));
        let schemes = Vec::from_iter(verification.uncovered_schemes.iter().map(ToString::to_string));
        // An address or a place for the key that anyone could have written is a fault, even under a valid signature.
        let is_verified = verification.is_valid() && uncovered.is_empty() && schemes.is_empty();
        if verification.is_valid() {
            lines.extend(verification.covered.iter().map(|interface| format!("Covered:     {interface}")));
            lines.extend(uncovered.iter().map(|interface| format!("NOT covered: {interface}")));
            lines.extend(schemes.iter().map(|scheme| format!("NOT covered: {scheme}")));
        }
        let conclusion = match (is_verified, verification.is_valid(), card.signatures.is_empty()) {
            (true, ..) => "Verified.",
            (_, true, _) if uncovered.is_empty() => {
                "Not verified: a signature holds, but it does not cover where some clients would put their key."
            }
            (_, true, _) => "Not verified: a signature holds, but it does not cover every address.",
            (.., true) => "Not verified: the card is not signed.",
            _ => "Not verified: no signature holds.",
        };
        lines.push(conclusion.to_owned());
        let json = json!({
            "verified": is_verified,
            "fingerprints": Vec::from_iter(verification.signers().iter().map(|key| key.fingerprint())),
            "signatures": signatures,
            "covered": verification.covered,
            "not_covered": uncovered,
            "schemes_not_covered": schemes,
        });
        Self::new(lines, json, is_verified)
    }

    pub fn diff(diff: &CardDiff) -> Self {
        let mut lines = Vec::new();
        for layer in diff.changes.chunk_by(|a, b| a.layer == b.layer) {
            lines.push(layer[0].layer.title().to_lowercase());
            for change in layer {
                lines.push(format!("  {}  {}", if change.breaking { "breaking" } else { "additive" }, change.summary));
                lines.extend(change.before.iter().map(|before| format!("{:12}- {before}", "")));
                lines.extend(change.after.iter().map(|after| format!("{:12}+ {after}", "")));
            }
        }
        let changes = counted(diff.changes.len(), "change");
        lines.push(match diff.changes.iter().filter(|change| change.breaking).count() {
            _ if diff.changes.is_empty() => "No changes.".to_owned(),
            0 => format!("{changes}, none breaking."),
            breaking if diff.breaking => format!("{changes}, {breaking} breaking."),
            _ => format!("{changes}. The new major version announces those that break."),
        });
        let json = json!({"breaking": diff.breaking, "major_rose": diff.major_rose, "changes": diff.changes});
        Self::new(lines, json, !diff.breaking)
    }
}

fn count(findings: &[Finding], severity: Severity) -> usize {
    findings.iter().filter(|finding| finding.severity == severity).count()
}

fn tally(findings: &[Finding]) -> String {
    let [errors, warnings, advice] = [Severity::Error, Severity::Warning, Severity::Advice].map(|s| count(findings, s));
    format!("{}, {}, {} of advice", counted(errors, "error"), counted(warnings, "warning"), counted(advice, "piece"))
}
