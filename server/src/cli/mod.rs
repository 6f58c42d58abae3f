//! The command line.

mod admin;
mod allocator;
mod call;
mod card;
mod proxy;
mod search_model;
mod serve;
mod settings;
mod sign_on;
mod store;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use search_model::SearchModelArgs;
pub use serve::ServeArgs;
pub use sign_on::SignOnArgs;
pub use store::StoreArgs;

/// The exit code of a command that could not run. 1 is kept for a check that ran and found fault.
const COULD_NOT_RUN: u8 = 2;

#[derive(Parser)]
#[command(name = "doorplate", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the cabinet, the management API, the cards and the door
    Serve(Box<ServeArgs>),
    /// Manage the installation from the server's own machine
    Admin(admin::AdminArgs),
    /// Read, check and compare any A2A agent card
    Card(card::CardArgs),
    /// Send a message to any A2A agent, and stream its answer
    Call(Box<call::CallArgs>),
    /// Write a team's agents, skills and partners into a folder, without secrets
    Export(Box<settings::ExportArgs>),
    /// Make a team's agents, skills and partners match a folder
    Apply(Box<settings::ApplyArgs>),
    /// Fetch the model with which skills are searched by meaning (91 MB)
    DownloadSearchModel(Box<search_model::DownloadArgs>),
}

/// The runtime starts here, because `main.rs` would compile every future that it awaits a second time.
#[tokio::main]
pub async fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(args) => {
            allocator::restart_with_setting();
            serve::run(*args).await
        }
        Command::Admin(args) => admin::run(args).await,
        Command::Card(args) => card::run(args).await,
        Command::Call(args) => call::run(*args).await,
        Command::Export(args) => settings::export(*args).await,
        Command::Apply(args) => settings::apply(*args).await,
        Command::DownloadSearchModel(args) => search_model::download(*args).await,
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("doorplate: {}", terminal::text(&format!("{error:#}")));
        ExitCode::from(COULD_NOT_RUN)
    })
}
