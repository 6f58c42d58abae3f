//! Commands for whoever runs the server. They work beside a running one.

mod accounts;

use std::process::ExitCode;

use anyhow::Result;

use super::StoreArgs;

#[derive(clap::Args)]
pub struct AdminArgs {
    #[command(flatten)]
    store: StoreArgs,

    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Create an account and its team, with the password from stdin; the first account is the operator
    CreateUser(accounts::CreateUser),
    /// Print a new management token, and nothing else
    CreateToken(accounts::CreateToken),
}

pub(super) async fn run(AdminArgs { store, command }: AdminArgs) -> Result<ExitCode> {
    match command {
        Command::CreateUser(args) => args.run(&store).await?,
        Command::CreateToken(args) => args.run(&store).await?,
    }
    Ok(ExitCode::SUCCESS)
}
