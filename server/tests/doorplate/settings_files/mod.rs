//! `doorplate export` and `doorplate apply`, run as a user runs them.

mod bad_files;
mod coverage;
mod disk;
mod plans;
mod renaming;
mod round_trip;
mod slugs;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{Agent, Owner, Partner, Reply, TestApp, answer_of};

const DEPOT: &str = "agents/depot.yaml";
const HOURS: &str = "skills/hours/SKILL.md";
const CARRIER: &str = "partners/carrier.yaml";

struct Folder(TempDir);

struct Run {
    code: Option<i32>,
    /// Standard output, then standard error.
    text: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    async fn exported_by(owner: &Owner) -> Self {
        let folder = Self::new();
        folder.export(owner).await.says("Exported");
        folder
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), content).unwrap();
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    #[track_caller]
    fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.text(path);
        assert!(text.contains(from), "no {from:?} in {text}");
        self.put(path, text.replace(from, to));
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.at(from), self.at(to)).unwrap();
    }

    fn files(&self) -> BTreeMap<String, String> {
        let (mut files, mut waiting) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(path) = waiting.pop() {
            if path.is_dir() {
                waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else {
                let inside = path.strip_prefix(self.0.path()).unwrap().to_str().unwrap().to_owned();
                files.insert(inside, fs::read_to_string(path).unwrap());
            }
        }
        files
    }

    async fn export(&self, owner: &Owner) -> Run {
        run(owner, "export", self.0.path(), &[]).await
    }

    async fn apply(&self, owner: &Owner, flags: &[&str]) -> Run {
        run(owner, "apply", self.0.path(), flags).await
    }

    /// The API's reply to the folder's files.
    async fn post(&self, owner: &Owner, query: &str) -> Reply {
        owner.post(&format!("/settings/apply?{query}"), json!({"files": self.files()})).await
    }
}

async fn run(owner: &Owner, verb: &str, dir: &Path, flags: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_doorplate"));
    command.arg(verb).arg(dir).args(["--server", &owner.origin]).args(flags).env("DOORPLATE_TOKEN", &owner.token);
    let output = command.output().await.unwrap();
    Run { code: output.status.code(), text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap() }
}

impl Run {
    #[track_caller]
    fn says(&self, words: &str) -> &Self {
        self.ends(0, words)
    }

    #[track_caller]
    fn ends(&self, code: i32, words: &str) -> &Self {
        assert!(self.code == Some(code) && self.text.contains(words), "not {code} with {words:?}:\n{}", self.text);
        self
    }
}

/// A published agent with a skill and a partner, and their export.
struct Scene {
    app: TestApp,
    owner: Owner,
    agent: Agent,
    partner: Partner,
    folder: Folder,
}

impl Scene {
    async fn new() -> Self {
        let (app, owner) = TestApp::with_owner().await;
        let agent = owner.create_agent("Depot").await;
        let skill = json!({"name": "hours", "description": "Opening hours.", "body": "The depot opens at nine."});
        owner.attach(&agent, &owner.create("/skills", skill).await).await;
        owner.publish(&agent).await;
        let partner = owner.create_partner("Carrier", &[&agent]).await;
        Self { folder: Folder::exported_by(&owner).await, app, owner, agent, partner }
    }

    async fn answer(&self) -> String {
        answer_of(&self.app.caller(&self.agent, &self.partner).ask("When does the depot open?").await)
    }
}

/// It moves with every change.
async fn last_entry(owner: &Owner) -> Value {
    owner.items("/audit?limit=1").await.remove(0)
}
