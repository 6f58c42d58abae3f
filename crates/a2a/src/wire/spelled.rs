//! Writing the model in one revision's spelling, through borrowed views.

use std::collections::BTreeMap;

use base64::{display::Base64Display, engine::general_purpose::STANDARD};
use chrono::{DateTime, Datelike, Timelike};
use raw_json::{Json, View};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{
    model::{Artifact, Content, Message, Part, Revision, Status, Task},
    read::WRAPPED_DATA,
};
use crate::metadata::merge_metadata;

/// A piece of the model as a revision spells it.
pub struct Spelled<'a, T: ?Sized>(pub Revision, pub &'a T);

pub(super) fn write_json(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("the model has only text keys, and a Vec takes any write");
}

/// Opens an object. 0.3 tags it with its kind; 1.0 forbids that.
fn object<S: Serializer>(to: S, revision: Revision, kind: &str) -> Result<S::SerializeMap, S::Error> {
    let mut map = to.serialize_map(None)?;
    if revision == Revision::V03 {
        map.serialize_entry("kind", kind)?;
    }
    Ok(map)
}

fn optional<M: SerializeMap>(map: &mut M, key: &str, value: &Option<impl Serialize>) -> Result<(), M::Error> {
    value.as_ref().map_or(Ok(()), |value| map.serialize_entry(key, value))
}

impl<T> Serialize for Spelled<'_, [T]>
where
    for<'a> Spelled<'a, T>: Serialize,
{
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.1.iter().map(|item| Spelled::<T>(self.0, item)))
    }
}

fn unless_empty<M: SerializeMap>(map: &mut M, key: &str, list: &[String]) -> Result<(), M::Error> {
    if list.is_empty() { Ok(()) } else { map.serialize_entry(key, list) }
}

/// Encoded as it is written, so that a large file is not held twice.
struct Base64<'a>(&'a [u8]);

impl Serialize for Base64<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&Base64Display::new(self.0, &STANDARD))
    }
}

/// The members of a part in 1.0, and of a part's `file` in 0.3.
fn content_members<M: SerializeMap>(map: &mut M, revision: Revision, part: &Part) -> Result<(), M::Error> {
    let [url_key, bytes_key, name_key, type_key] = match revision {
        Revision::V03 => ["uri", "bytes", "name", "mimeType"],
        Revision::V10 => ["url", "raw", "filename", "mediaType"],
    };
    match &part.content {
        Content::Text(text) => map.serialize_entry("text", text)?,
        Content::Data(data) => map.serialize_entry("data", data)?,
        Content::Url(url) => map.serialize_entry(url_key, url)?,
        Content::Raw(bytes) => map.serialize_entry(bytes_key, &Base64(bytes))?,
    }
    optional(map, name_key, &part.filename)?;
    optional(map, type_key, &part.media_type)
}

struct OldFile<'a>(&'a Part);

impl Serialize for OldFile<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        content_members(&mut map, Revision::V03, self.0)?;
        map.end()
    }
}

impl Serialize for Spelled<'_, Part> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(revision, part) = *self;
        let kind = if part.is_file() {
            "file"
        } else if part.as_text().is_some() {
            "text"
        } else {
            "data"
        };
        let mut map = object(to, revision, kind)?;
        match &part.content {
            _ if revision == Revision::V10 => content_members(&mut map, revision, part)?,
            Content::Text(text) => map.serialize_entry("text", text)?,
            Content::Data(data) if data.view().is_object() => map.serialize_entry("data", data)?,
            Content::Data(data) => {
                let mut metadata = part.metadata.clone();
                merge_metadata(&mut metadata, Some(Json::object([(WRAPPED_DATA, View::TRUE)])));
                map.serialize_entry("data", &BTreeMap::from([("value", data)]))?;
                map.serialize_entry("metadata", &metadata)?;
                return map.end();
            }
            Content::Url(_) | Content::Raw(_) => map.serialize_entry("file", &OldFile(part))?,
        }
        optional(&mut map, "metadata", &part.metadata)?;
        map.end()
    }
}

impl Serialize for Spelled<'_, Message> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(revision, message) = *self;
        let mut map = object(to, revision, "message")?;
        map.serialize_entry("messageId", &message.message_id)?;
        map.serialize_entry("role", message.role.name(revision))?;
        map.serialize_entry("parts", &Spelled(revision, &message.parts[..]))?;
        optional(&mut map, "taskId", &message.task_id)?;
        optional(&mut map, "contextId", &message.context_id)?;
        optional(&mut map, "metadata", &message.metadata)?;
        unless_empty(&mut map, "extensions", &message.extensions)?;
        unless_empty(&mut map, "referenceTaskIds", &message.reference_task_ids)?;
        map.end()
    }
}

impl Serialize for Spelled<'_, Artifact> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(revision, artifact) = *self;
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("artifactId", &artifact.artifact_id)?;
        optional(&mut map, "name", &artifact.name)?;
        optional(&mut map, "description", &artifact.description)?;
        map.serialize_entry("parts", &Spelled(revision, &artifact.parts[..]))?;
        optional(&mut map, "metadata", &artifact.metadata)?;
        unless_empty(&mut map, "extensions", &artifact.extensions)?;
        map.end()
    }
}

impl Serialize for Spelled<'_, Status> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(revision, status) = *self;
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("state", status.state.name(revision))?;
        optional(&mut map, "timestamp", &status.timestamp_ms.and_then(Timestamp::at))?;
        optional(&mut map, "message", &status.message.as_ref().map(|message| Spelled(revision, message)))?;
        map.end()
    }
}

impl Serialize for Spelled<'_, Task> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(revision, task) = *self;
        let mut map = object(to, revision, "task")?;
        map.serialize_entry("id", &task.id)?;
        map.serialize_entry("contextId", &task.context_id)?;
        map.serialize_entry("status", &Spelled(revision, &task.status))?;
        if !task.artifacts.is_empty() {
            map.serialize_entry("artifacts", &Spelled(revision, &task.artifacts[..]))?;
        }
        if !task.history.is_empty() {
            map.serialize_entry("history", &Spelled(revision, &task.history[..]))?;
        }
        optional(&mut map, "metadata", &task.metadata)?;
        map.end()
    }
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Spelled(Revision::V10, self).serialize(to)
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Spelled(Revision::V10, self).serialize(to)
    }
}

impl Serialize for Artifact {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Spelled(Revision::V10, self).serialize(to)
    }
}

/// UTC with milliseconds and a `Z`, formatted on the stack.
struct Timestamp([u8; 24]);

impl Timestamp {
    fn at(unix_ms: i64) -> Option<Self> {
        let time = DateTime::from_timestamp_millis(unix_ms)?.naive_utc();
        let year = u32::try_from(time.year()).ok().filter(|year| *year <= 9999)?;
        let mut text = *b"0000-00-00T00:00:00.000Z";
        let fields = [
            (0..4, year),
            (5..7, time.month()),
            (8..10, time.day()),
            (11..13, time.hour()),
            (14..16, time.minute()),
            (17..19, time.second()),
            (20..23, time.nanosecond() / 1_000_000),
        ];
        for (place, mut number) in fields {
            for digit in text[place].iter_mut().rev() {
                *digit += (number % 10) as u8;
                number /= 10;
            }
        }
        Some(Self(text))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(str::from_utf8(&self.0).map_err(serde::ser::Error::custom)?)
    }
}
