//! The command line.

mod admin;
mod serve;
mod store;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use serve::ServeArgs;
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
}

pub async fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(args) => serve::run(*args).await,
        Command::Admin(args) => admin::run(args).await,
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("doorplate: {error:#}");
        ExitCode::from(COULD_NOT_RUN)
    })
}
