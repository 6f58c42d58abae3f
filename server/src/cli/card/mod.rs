//! `doorplate card`: reading any A2A card, with no server.

mod report;
mod source;

use std::process::ExitCode;

use a2a_client::{card::NotACard, diff, discovery::FetchError, verification::verify};
use anyhow::{Result, bail};
use clap::{Args, Subcommand};
pub use report::Report;
pub use source::{Source, remote};
use types::review::{Finding, Severity};

use super::terminal;

#[derive(Args)]
#[command(after_help = "Exit codes: 0 fine, 1 errors or a breaking change, 2 could not run.")]
pub struct CardArgs {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true, env = "DOORPLATE_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
    /// The key for a card that is shown only to those who have one
    #[arg(long, global = true, env = "DOORPLATE_KEY", hide_env_values = true)]
    key: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Show what a card says
    Show {
        /// A file, a URL, or - for standard input
        source: Source,
    },
    /// List what is wrong with a card; exit 1 if there are errors
    Lint {
        /// A file, a URL, or - for standard input
        source: Source,
    },
    /// Check a card's signatures; exit 1 unless one holds
    Verify {
        /// A file, a URL, or - for standard input
        source: Source,
        /// The public keys, as a file, a URL or -; for a card from a URL, its origin's unless given
        #[arg(long, value_name = "SOURCE", env = "DOORPLATE_JWKS")]
        jwks: Option<Source>,
        /// Accept only the key with this fingerprint
        #[arg(long, value_name = "FINGERPRINT", env = "DOORPLATE_PIN", allow_hyphen_values = true)]
        pin: Option<String>,
    },
    /// Compare two cards layer by layer; exit 1 if a change is breaking
    Diff {
        /// A file, a URL, or - for standard input
        old: Source,
        /// A file, a URL, or - for standard input
        new: Source,
    },
}

pub async fn run(CardArgs { command, json, key }: CardArgs) -> Result<ExitCode> {
    let key = key.as_deref();
    let report = match command {
        Command::Show { source } => Report::show(&source.card(key).await?.0),
        Command::Lint { source } => lint(&source, key).await?,
        Command::Verify { source, jwks, pin } => {
            one_stdin(&source, jwks.as_ref())?;
            let (card, published) = source.card(key).await?;
            let mut keys = match jwks {
                Some(jwks) => jwks.keys().await?,
                None if matches!(source, Source::Url(_)) || card.signatures.is_empty() => published,
                None => bail!("no keys are fetched for a card from {source}; name them with --jwks"),
            };
            keys.retain(|key| pin.as_ref().is_none_or(|pin| *pin == key.fingerprint()));
            Report::verify(&card, &verify(&card, &keys))
        }
        Command::Diff { old, new } => {
            one_stdin(&old, Some(&new))?;
            Report::diff(&diff::between(&old.card(key).await?.0, &new.card(key).await?.0))
        }
    };
    terminal::print(&if json { terminal::json(&report.json) } else { report.text })?;
    Ok(if report.is_fine { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A document that was read and is no card has failed the check; one that could not be read has not been checked.
async fn lint(source: &Source, key: Option<&str>) -> Result<Report> {
    let error = match source.card(key).await {
        Ok((card, _)) => return Ok(Report::lint(&card.lint())),
        Err(error) => error,
    };
    let cause = match (error.downcast_ref::<NotACard>(), error.downcast_ref()) {
        (Some(cause), _) | (_, Some(FetchError::NotACard(cause))) => cause.to_string(),
        _ => return Err(error),
    };
    Ok(Report::lint(&[Finding {
        severity: Severity::Error,
        path: "$".to_owned(),
        message: format!("This cannot be read as a card: {cause}."),
        remedy: "Give one JSON object with the fields of an A2A agent card.".to_owned(),
    }]))
}

fn one_stdin(first: &Source, second: Option<&Source>) -> Result<()> {
    if (first, second) == (&Source::Stdin, Some(&Source::Stdin)) {
        bail!("only one of the two can come from standard input");
    }
    Ok(())
}
