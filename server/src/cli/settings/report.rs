//! A plan, as `doorplate apply` prints it.

use types::settings_files::{PlannedAction, SettingsPlan};

use crate::cli::{
    card::Report,
    terminal::{self, counted},
};

pub fn of(plan: &SettingsPlan) -> String {
    let mut changes = Vec::new();
    for change in &plan.changes {
        let action = match change.action {
            PlannedAction::Add => "add",
            PlannedAction::Change => "change",
            PlannedAction::Delete => "delete",
        };
        changes.push(format!("{action:<8}{} ({})", change.path, change.name));
        changes.extend(change.details.iter().map(|detail| format!("{:10}{detail}", "")));
        changes.extend(change.breaks.iter().map(|loss| format!("{:10}breaking: {loss}", "")));
    }
    let mut paragraphs = vec![changes];
    for card in &plan.cards {
        let heading = format!("The card of {}, with {}", card.path, counted(card.readers as usize, "recent reader"));
        let diff = Report::diff(&card.diff).text;
        paragraphs.push([heading].into_iter().chain(diff.lines().map(|line| format!("  {line}"))).collect());
    }
    if !plan.kept.is_empty() {
        let heading = "Not in the folder, and still in use on the server. --prune deletes them:".to_owned();
        paragraphs.push([heading].into_iter().chain(plan.kept.iter().map(|path| format!("  {path}"))).collect());
    }
    paragraphs.push(plan.warnings.iter().map(|warning| format!("warning: {warning}")).collect());
    paragraphs.push(vec![summary(plan)]);

    let safe = |lines: &Vec<String>| String::from_iter(lines.iter().map(|line| terminal::line(line) + "\n"));
    Vec::from_iter(paragraphs.iter().filter(|lines| !lines.is_empty()).map(safe)).join("\n")
}

fn summary(plan: &SettingsPlan) -> String {
    if plan.changes.is_empty() {
        return "No changes.".into();
    }
    let [added, changed, deleted] = [PlannedAction::Add, PlannedAction::Change, PlannedAction::Delete]
        .map(|action| plan.changes.iter().filter(|change| change.action == action).count());
    format!("Plan {}: {added} to add, {changed} to change, {deleted} to delete.", plan.token)
}
