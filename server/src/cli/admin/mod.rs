//! Commands for whoever runs the server. They work beside a running one.

mod accounts;
mod rescue;
mod signing;
mod transfer;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use secrecy::SecretString;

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
    /// List the keys that sign cards, or once did
    SigningKeys,
    /// Sign cards with a new key, and print its fingerprint
    RotateSigningKey(signing::RotateKey),
    /// Stop signing with a key at once, and take it out of the key set
    WithdrawSigningKey(signing::WithdrawKey),
    /// Set an account's password from stdin, and end its sign-ins
    ResetPassword(accounts::ResetPassword),
    /// Remove an account's authenticator and recovery codes, and end its sign-ins
    ResetAuthenticator(rescue::LockedOut),
    /// Release an account from its identity at the sign-on provider, and end its sign-ins
    ResetSignOn(rescue::LockedOut),
    /// Stop a team from requiring single sign-on
    AllowPasswords(rescue::AllowPasswords),
    /// Make an account the operator, in place of the present one
    SetOperator(accounts::SetOperator),
    /// Write a consistent copy of the SQLite database to a new file
    Backup { file: PathBuf },
    /// Copy a stopped SQLite installation into an empty PostgreSQL database
    MoveToPostgres {
        /// postgres://…
        #[arg(env = "DOORPLATE_TARGET_URL", hide_env_values = true)]
        target_url: SecretString,
    },
}

pub(super) async fn run(AdminArgs { store, command }: AdminArgs) -> Result<ExitCode> {
    match command {
        Command::CreateUser(args) => args.run(&store).await?,
        Command::ResetPassword(args) => args.run(&store).await?,
        Command::ResetAuthenticator(args) => args.reset_authenticator(&store).await?,
        Command::ResetSignOn(args) => args.reset_sign_on(&store).await?,
        Command::AllowPasswords(args) => args.run(&store).await?,
        Command::SetOperator(args) => args.run(&store).await?,
        Command::CreateToken(args) => args.run(&store).await?,
        Command::SigningKeys => signing::list_keys(&store).await?,
        Command::RotateSigningKey(args) => args.run(&store).await?,
        Command::WithdrawSigningKey(args) => args.run(&store).await?,
        Command::Backup { file } => transfer::back_up(&store, &file).await?,
        Command::MoveToPostgres { target_url } => transfer::move_to_postgres(&store, target_url).await?,
    }
    Ok(ExitCode::SUCCESS)
}
