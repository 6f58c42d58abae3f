//! Repeats each recorded request. A reply may have gained fields, and may not have changed or lost any.
//!
//! The requests carry every token, link and key of the fixture, so this also shows which are taken and which refused.

use std::io::{self, Cursor};

use reqwest::Method;
use serde_json::{Map, Value};
use tokio::process::Command;
use types::Timestamp;

use super::fixture::Fixture;
use crate::harness::{Reply, TestApp};

/// Times that the running server itself moves on, as (start of the path, field). Their rows were compared exactly.
const MOVING: &[(&str, &str)] = &[("/tokens", "last_used_at"), ("/counterparties", "checked_at")];

/// Given a field's name and its old text, the text that it has to have now.
type Expected<'a> = &'a dyn Fn(&str, &str) -> String;

pub async fn assert_given_again(app: &TestApp, fixture: &Fixture, expected: Expected<'_>) {
    let (mut differences, mut signed_anew) = (Vec::new(), Vec::new());
    for old in &fixture.exchanges {
        let path = old["path"].as_str().unwrap();
        let mut request = match &old["body"] {
            Value::Null => app.request(Method::GET, path),
            body => app.request(Method::POST, path).json(body),
        };
        for (name, value) in old["headers"].as_object().unwrap() {
            request = request.header(name, value.as_str().unwrap());
        }
        let reply = Reply::to(request).await;

        let call = format!("{path} {}", old["body"]);
        assert_eq!(reply.status, old["status"], "{call}: {:?}", reply.body);
        let mut comparison = Comparison { path, expected, differences: &mut differences, signed: &mut signed_anew };
        comparison.compare(&format!("{call} at "), "", &old["reply"], &content_of(&reply));
    }
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
    assert_signed_by_the_old_keys(fixture, &signed_anew).await;
}

struct Comparison<'a> {
    path: &'a str,
    expected: Expected<'a>,
    differences: &'a mut Vec<String>,
    /// Cards whose signatures are new. ES256 draws a random number, so these are verified instead of compared.
    signed: &'a mut Vec<Value>,
}

impl Comparison<'_> {
    fn compare(&mut self, place: &str, field: &str, old: &Value, new: &Value) {
        let is_same = match (old, new) {
            (Value::Object(old), Value::Object(fields)) => {
                if old.get("signatures") != fields.get("signatures") && !self.signed.contains(new) {
                    self.signed.push(new.clone());
                }
                for (field, old) in old {
                    match fields.get(field) {
                        Some(new) => self.compare(&format!("{place}/{field}"), field, old, new),
                        None => self.differences.push(format!("{place}/{field}: is gone")),
                    }
                }
                true
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                for (index, (old, new)) in old.iter().zip(new).enumerate() {
                    self.compare(&format!("{place}/{index}"), field, old, new);
                }
                true
            }
            // A fronting agent's preview had no skills, unlike its card.
            (Value::Array(old), Value::Array(_)) if old.is_empty() && place.ends_with("/preview/skills") => true,
            // The card panel holds the signed card as text.
            (Value::String(old), Value::String(new)) if field == "json" => {
                let [old, new] = [old, new].map(|card| serde_json::from_str(card).unwrap());
                return self.compare(place, "", &old, &new);
            }
            (Value::String(_), Value::String(_)) if field == "signature" && place.contains("/signatures/") => true,
            (Value::String(_), _) if self.is_moving(field) => serde_json::from_value::<Timestamp>(new.clone()).is_ok(),
            (Value::String(old), Value::String(new)) => (self.expected)(field, old) == *new,
            _ => old == new,
        };
        if !is_same {
            self.differences.push(format!("{place}: was {old}, is {new}"));
        }
    }

    fn is_moving(&self, field: &str) -> bool {
        MOVING.iter().any(|(start, moving)| self.path.starts_with(start) && field == *moving)
    }
}

/// Any body as JSON, in the way of `tools/freeze/replies.py`.
fn content_of(reply: &Reply) -> Value {
    match reply.header("content-type").split(';').next().unwrap() {
        "application/json" | "application/problem+json" => reply.json(),
        "application/zip" => {
            let mut archive = zip::ZipArchive::new(Cursor::new(&reply.body)).unwrap();
            let files = (0..archive.len()).map(|index| {
                let file = archive.by_index(index).unwrap();
                let name = String::from_utf8(file.name_raw().into()).unwrap();
                (name, io::read_to_string(file).unwrap())
            });
            files.collect()
        }
        // No name in a fixture has a comma or a quote.
        "text/csv" => {
            let mut lines = reply.text().trim_start_matches('\u{feff}').lines().map(|line| line.split(','));
            let names = lines.next().unwrap().map(String::from);
            lines.map(|values| Map::from_iter(names.clone().zip(values.map(Value::from)))).collect()
        }
        "text/event-stream" => {
            let events = reply.text().lines().filter_map(|line| line.strip_prefix("data:"));
            events.map(|event| serde_json::from_str::<Value>(event).unwrap()).collect()
        }
        _ => reply.text().into(),
    }
}

/// Which shows that each sealed signing key has opened.
async fn assert_signed_by_the_old_keys(fixture: &Fixture, cards: &[Value]) {
    assert!(!cards.is_empty(), "no card was signed");
    let key_set = &fixture.exchanges.iter().find(|old| old["path"] == "/.well-known/jwks.json").unwrap()["reply"];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("jwks.json"), key_set.to_string()).unwrap();
    for card in cards {
        std::fs::write(folder.path().join("card.json"), card.to_string()).unwrap();
        for key in key_set["keys"].as_array().unwrap() {
            let mut verify = Command::new(env!("CARGO_BIN_EXE_doorplate"));
            verify.args(["card", "verify", "card.json", "--jwks", "jwks.json", "--pin", key["kid"].as_str().unwrap()]);
            let output = verify.current_dir(&folder).output().await.unwrap();
            assert!(output.status.success(), "{} did not sign {card}: {output:?}", key["kid"]);
        }
    }
}
