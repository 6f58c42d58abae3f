//! The real binary on a test's store, for what only a process has: signals, an exit code and a log.

use std::{fs::File, path::PathBuf, process::Stdio};

use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

pub struct Process {
    child: Child,
    stdout: Lines<BufReader<ChildStdout>>,
    log: PathBuf,
    _folder: TempDir,
}

impl Process {
    pub fn spawn(flags: impl IntoIterator<Item = String>) -> Self {
        let folder = TempDir::new().unwrap();
        let log = folder.path().join("log");
        let mut command = Command::new(env!("CARGO_BIN_EXE_doorplate"));
        command.arg("serve").args(flags).stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        let mut child = command.kill_on_drop(true).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()).lines(), child, log, _folder: folder }
    }

    /// The next address that it prints. The first is its public URL, and says that it listens.
    pub async fn address(&mut self) -> String {
        let line = self.stdout.next_line().await.unwrap().unwrap_or_else(|| panic!("it ended: {}", self.log()));
        line.split(' ').find(|word| word.starts_with("http")).unwrap().into()
    }

    /// What it said on refusing to start.
    pub async fn refusal(mut self) -> String {
        assert_eq!(self.stdout.next_line().await.unwrap(), None, "it started");
        assert_eq!(self.child.wait().await.unwrap().code(), Some(2));
        self.log()
    }

    pub async fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    pub async fn ends_well(&mut self) {
        assert!(self.child.wait().await.unwrap().success(), "{}", self.log());
    }

    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}

impl crate::harness::TestApp {
    /// Replaces the server with the real binary, at the same address.
    pub async fn as_process(&mut self, flags: &[&str]) -> Process {
        self.stop().await;
        let listen = format!("--listen={}", self.origin.strip_prefix("http://").unwrap());
        let mut process = self.spawn(&[&[listen.as_str()], flags].concat());
        process.address().await;
        process
    }

    pub fn spawn(&self, flags: &[&str]) -> Process {
        Process::spawn(self.store.flags().into_iter().chain(flags.iter().map(|&flag| flag.into())))
    }
}
