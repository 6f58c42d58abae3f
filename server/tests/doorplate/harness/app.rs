//! A running server with a store of its own.

use std::{
    ops::Deref,
    path::Path,
    process::{Output, Stdio},
    sync::Arc,
};

use clap::Parser;
use domain::{
    App,
    people::{Member, accounts, accounts::HashedPassword, tokens},
    store::db::Db,
};
use doorplate::{Server, cli::ServeArgs};
use tokio::{io::AsyncWriteExt, process::Command, sync::OnceCell};
use types::{TeamId, Timestamp, UserId, team::Role, tokens::NewToken};

use super::{Client, Owner, Reply, sql::Sql, store::Store};

/// Every account's password.
pub const PASSWORD: &str = "correct horse battery";
static HASHED: OnceCell<HashedPassword> = OnceCell::const_new();

/// Derefs to a [`Client`] without credentials.
pub struct TestApp {
    /// For calling the domain directly.
    pub app: App,
    client: Client,
    args: ServeArgs,
    server: Option<Server>,
    pub store: Arc<Store>,
    pub sql: Sql,
}

impl TestApp {
    /// `owner@example.com` is the operator, and the admin of a team.
    pub async fn with_owner() -> (Self, Owner) {
        Self::with_owner_and_flags(&[]).await
    }

    pub async fn with_owner_and_flags(flags: &[&str]) -> (Self, Owner) {
        let app = Self::without_accounts(flags).await;
        let owner = app.add_team("owner@example.com").await;
        (app, owner)
    }

    /// `flags` are further flags of `doorplate serve`.
    pub async fn without_accounts(flags: &[&str]) -> Self {
        Self::on(Store::fresh().await, flags).await
    }

    pub async fn on(store: Store, flags: &[&str]) -> Self {
        let own = store.flags();
        let words = ["serve", "--listen=127.0.0.1:0"].into_iter().chain(own.iter().map(String::as_str));
        Self::start(ServeArgs::try_parse_from(words.chain(flags.iter().copied())).unwrap(), Arc::new(store)).await
    }

    async fn start(mut args: ServeArgs, store: Arc<Store>) -> Self {
        let server = Server::start(args.clone()).await.unwrap();
        args.listen = server.address;
        let client = Client::new(format!("http://{}", server.address), server.app.settings.public_url.to_string());
        Self { app: server.app.clone(), client, args, server: Some(server), sql: store.connect().await, store }
    }

    /// Stops the server as SIGTERM would.
    pub async fn stop(&mut self) {
        if let Some(server) = self.server.take() {
            // SQLite folds its journal into the database only when the last connection closes.
            std::mem::replace(&mut self.sql, self.store.connect().await).0.close().await.unwrap();
            server.stop().await.unwrap();
        }
    }

    /// Stops the server and starts it at the same address, so that clients and links go on working.
    pub async fn restart(&mut self) {
        self.stop().await;
        *self = Self::start(self.args.clone(), self.store.clone()).await;
    }

    /// [`TestApp::restart`], with another `--public-url`.
    pub async fn restart_at(&mut self, public_url: &str) {
        self.args.public_url = Some(public_url.parse().unwrap());
        self.restart().await;
    }

    /// [`TestApp::restart`], with no `--allow-outbound`.
    pub async fn restart_allowing_nothing(&mut self) {
        self.args.allow_outbound.clear();
        self.restart().await;
    }

    /// [`TestApp::restart`], with none of the `--oidc` flags.
    pub async fn restart_without_sign_on(&mut self) {
        self.args.sign_on = ServeArgs::parse_from(["serve"]).sign_on;
        self.restart().await;
    }

    /// [`TestApp::restart`], with `--keep-free-mib`.
    pub async fn restart_keeping_free(&mut self, mib: u32) {
        self.args.keep_free_mib = Some(mib);
        self.restart().await;
    }

    /// A second server on the same database, master key and public URL. SQLite allows only one server, so there this
    /// is another way to the first, and a story about replicas still has to hold.
    pub async fn replica(&self) -> Self {
        let (mut args, store) = (self.args.clone(), self.store.clone());
        if store.postgres_url().is_none() {
            return Self {
                app: self.app.clone(),
                client: self.client.clone(),
                args,
                server: None,
                sql: store.connect().await,
                store,
            };
        }
        args.listen.set_port(0);
        args.public_url = Some(self.app.settings.public_url.clone());
        Self::start(args, store).await
    }

    /// The admin of another team, who is not the operator.
    pub async fn other_team(&self) -> Owner {
        self.add_team("outsider@example.com").await
    }

    pub async fn add_team(&self, email: &str) -> Owner {
        let password = HASHED.get_or_init(async || HashedPassword::new("password", PASSWORD).await.unwrap()).await;
        let db = self.open_db().await;
        let (id, team) = accounts::create(&db, email, password.clone(), "Logistics").await.unwrap();
        db.close().await.unwrap();
        self.with_new_token(id, team, email).await
    }

    /// A new account whose only team is `beside`'s.
    pub async fn add_member(&self, beside: &Owner, email: &str, role: Role) -> Owner {
        let (id, team, created_at) = (UserId::generate(), beside.team, Timestamp::now());
        let account = "INSERT INTO users (id, email, password_hash, is_operator, created_at) \
            SELECT $1, $2, password_hash, FALSE, created_at FROM users WHERE id = $3";
        self.sql.run_with(account, vec![id.into(), email.into(), beside.id.into()]).await;
        let membership = "INSERT INTO memberships (team_id, user_id, role, created_at) VALUES ($1, $2, $3, $4)";
        self.sql.run_with(membership, vec![team.into(), id.into(), role.into(), created_at.into()]).await;
        self.with_new_token(id, team, email).await
    }

    async fn with_new_token(&self, id: UserId, team: TeamId, email: &str) -> Owner {
        let new = NewToken { name: "Tests".into(), read_only: false };
        let db = self.open_db().await;
        let token = tokens::issue_for(&db, email, None, new).await.unwrap().token;
        db.close().await.unwrap();
        Owner { client: self.with_token(&token), id, team, email: email.into(), token }
    }

    /// For calling the domain directly.
    pub async fn member(&self, owner: &Owner) -> Member {
        tokens::check(&self.app, &owner.token).await.unwrap()
    }

    /// The database, as the command line opens it.
    pub async fn open_db(&self) -> Db {
        self.args.store.open_db().await.unwrap()
    }

    pub fn data_dir(&self) -> &Path {
        self.store.folder()
    }

    /// Reads an address without credentials, for comparing whole.
    pub async fn get_whole(&self, address: &str) -> Reply {
        self.get(address).await
    }

    pub fn made_up_link(&self) -> String {
        format!("{}/agent-cards/acd.{}.{}", self.app.settings.public_url, "p".repeat(16), "s".repeat(43))
    }

    /// Runs `doorplate admin …` on this server's store.
    pub async fn admin(&self, words: &[&str], stdin: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_doorplate"));
        command.arg("admin").args(words).args(self.store.flags());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that fails early does not read it.
        drop(child.stdin.take().unwrap().write_all(stdin.as_bytes()).await);
        child.wait_with_output().await.unwrap()
    }
}

impl Deref for TestApp {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
