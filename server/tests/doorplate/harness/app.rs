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
    access::Member,
    accounts::{self, HashedPassword},
    rows::{membership, user},
    tokens,
};
use doorplate::{Server, cli::ServeArgs};
use sea_orm::{DatabaseConnection, EntityTrait, IntoActiveModel};
use tokio::{io::AsyncWriteExt, process::Command, sync::OnceCell};
use types::{TeamId, Timestamp, UserId, team::Role, tokens::NewToken};

use super::{Client, Owner, Reply, store::Store};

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
        Self { app: server.app.clone(), client, args, server: Some(server), store }
    }

    /// Stops the server as SIGTERM would.
    pub async fn stop(&mut self) {
        if let Some(server) = self.server.take() {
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

    /// A second server on the same database, master key and public URL. SQLite allows only one server, so there this
    /// is another way to the first, and a story about replicas still has to hold.
    pub async fn replica(&self) -> Self {
        let (mut args, store) = (self.args.clone(), self.store.clone());
        if !self.app.db.is_shared() {
            return Self { app: self.app.clone(), client: self.client.clone(), args, server: None, store };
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
        let (id, team) = accounts::create(&self.app.db, email, password.clone(), "Logistics").await.unwrap();
        self.with_new_token(id, team, email).await
    }

    /// A new account whose only team is `beside`'s.
    pub async fn add_member(&self, beside: &Owner, email: &str, role: Role) -> Owner {
        let (id, team, created_at) = (UserId::generate(), beside.team, Timestamp::now());
        let like = user::Entity::find_by_id(beside.id).one(self.db()).await.unwrap().unwrap();
        let account = user::Model { id, email: email.into(), is_operator: false, ..like };
        user::Entity::insert(account.into_active_model()).exec_without_returning(self.db()).await.unwrap();
        let place = membership::Model { team_id: team, user_id: id, role, created_at };
        membership::Entity::insert(place.into_active_model()).exec_without_returning(self.db()).await.unwrap();
        self.with_new_token(id, team, email).await
    }

    async fn with_new_token(&self, id: UserId, team: TeamId, email: &str) -> Owner {
        let new = NewToken { name: "Tests".into(), read_only: false };
        let token = tokens::issue_for(&self.app.db, email, None, new).await.unwrap().token;
        Owner { client: self.with_token(&token), id, team, email: email.into(), token }
    }

    /// For calling the domain directly.
    pub async fn member(&self, owner: &Owner) -> Member {
        tokens::check(&self.app, &owner.token).await.unwrap()
    }

    /// Settings written through this are not seen by the cache until the next change.
    pub fn db(&self) -> &DatabaseConnection {
        &self.app.db.write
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
