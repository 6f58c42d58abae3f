//! Brings what depends on today's date forward, in the restored rows and in the expected replies alike.
//!
//! Each expiry is then as far away as when the fixture was frozen, and its usage is today's. All other times stay.

use std::time::Duration;

use serde_json::json;
use types::Timestamp;

use super::fixture::Fixture;

/// As (table, column).
const EXPIRIES: &[(&str, &str)] = &[
    ("sessions", "expires_at"),
    ("familiar_networks", "expires_at"),
    ("invitations", "expires_at"),
    ("partners", "expires_at"),
    ("partners", "old_secret_until"),
    ("signing_keys", "signs_until"),
    // A reader is forgotten 30 days after this.
    ("card_readers", "last_seen_at"),
];
/// The fields of replies that show those columns.
const EXPIRY_FIELDS: &[&str] = &["expires_at", "old_key_until", "signs_until", "last_seen_at"];
const LONGEST_RUN: Duration = Duration::from_secs(120);

pub struct Calendar {
    frozen_at: Timestamp,
    now: Timestamp,
}

impl Calendar {
    /// Waits for midnight (UTC) if that is near, since reports end with today.
    pub async fn since(fixture: &Fixture) -> Self {
        while (Timestamp::now() + LONGEST_RUN).day() != Timestamp::now().day() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        Self { frozen_at: Timestamp(fixture.facts["frozen_at"].as_i64().unwrap()), now: Timestamp::now() }
    }

    fn elapsed(&self) -> i64 {
        self.now.0 - self.frozen_at.0
    }

    fn elapsed_in_whole_days(&self) -> i64 {
        self.now.day().0 - self.frozen_at.day().0
    }

    /// They run before any migration, so they name the released schema.
    pub fn statements(&self) -> Vec<String> {
        let add = |table: &str, column: &str, millis: i64| format!("UPDATE {table} SET {column} = {column} + {millis}");
        let mut statements = Vec::from_iter(EXPIRIES.iter().map(|(table, column)| add(table, column, self.elapsed())));
        statements.extend([
            add("usage", "day", self.elapsed_in_whole_days()),
            add("card_fetches", "day", self.elapsed_in_whole_days()),
            format!("UPDATE meters SET month = {}", self.now.month().0),
            // These have all passed, even if the fixture was frozen a moment ago.
            "UPDATE jobs SET due_at = 0".into(),
            "UPDATE replicas SET seen_at = 0".into(),
            "UPDATE meters SET rate_debt_until = 0".into(),
        ]);
        statements
    }

    /// What a text in an old reply's `field` has to be today.
    pub fn expected(&self, field: &str, old: &str) -> String {
        let later = |time: &str, millis: i64| {
            Timestamp(serde_json::from_value::<Timestamp>(json!(time)).unwrap().0 + millis).to_string()
        };
        match field {
            _ if EXPIRY_FIELDS.contains(&field) => later(old, self.elapsed()),
            "day" if old.contains('T') => later(old, self.elapsed_in_whole_days()),
            // The CSV has dates without a time.
            "day" => later(&format!("{old}T00:00:00Z"), self.elapsed_in_whole_days())[..old.len()].into(),
            "since" if old == self.frozen_at.month().to_string() => self.now.month().to_string(),
            "resets_at" if old == self.frozen_at.next_month().to_string() => self.now.next_month().to_string(),
            _ => old.into(),
        }
    }
}
