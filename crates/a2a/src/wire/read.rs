//! Reading the model from either revision's spelling.

use std::{borrow::Cow, fmt};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use bytes::Bytes;
use chrono::{DateTime, NaiveDateTime};
use raw_json::{Json, View};
use serde::{
    Deserialize,
    de::{self, Deserializer, Unexpected, Visitor},
};
use serde_json::value::RawValue;

use super::model::{Artifact, ArtifactUpdate, Content, Event, Message, Part, Role, Status, Task, TaskState};

/// ProtoJSON reads `null` as the field's default.
pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

pub(super) fn non_empty<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.filter(|text| !text.is_empty()))
}

/// Metadata is echoed in a task's history, where stock clients accept only an object.
pub(super) fn metadata<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Json>, D::Error> {
    match Option::<Json>::deserialize(from)? {
        Some(other) if !other.view().is_object() => Err(de::Error::custom("it must be an object")),
        metadata => Ok(metadata),
    }
}

/// A status is worth more than its time, so an unreadable time is dropped.
pub(super) fn timestamp<'de, D: Deserializer<'de>>(from: D) -> Result<Option<i64>, D::Error> {
    Ok(View::of(&Box::<RawValue>::deserialize(from)?).text().and_then(|time| parse_time(&time)))
}

/// Milliseconds since the epoch. A time without a zone is taken as UTC.
pub(super) fn parse_time(text: &str) -> Option<i64> {
    let zoned = DateTime::parse_from_rfc3339(text).map(|time| time.timestamp_millis());
    zoned.or_else(|_| text.parse::<NaiveDateTime>().map(|time| time.and_utc().timestamp_millis())).ok()
}

/// Tells a `null` value from a missing member.
fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(from).map(Some)
}

/// Every member that a part has in either revision. Which are present says what it is, so `kind` is not needed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a part object")]
pub(super) struct PartFields {
    text: Option<String>,
    #[serde(default, deserialize_with = "present")]
    data: Option<Json>,
    url: Option<String>,
    raw: Option<FileBytes>,
    filename: Option<String>,
    #[serde(alias = "media_type")]
    media_type: Option<String>,
    file: Option<Box<FileFields>>,
    #[serde(default, deserialize_with = "metadata")]
    metadata: Option<Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a file object")]
struct FileFields {
    uri: Option<String>,
    bytes: Option<FileBytes>,
    name: Option<String>,
    #[serde(alias = "mime_type")]
    mime_type: Option<String>,
}

/// 0.3 can carry only an object as data. The SDKs wrap anything else as `{"value": …}`, and say so with this key.
pub(super) const WRAPPED_DATA: &str = "data_part_compat";

impl TryFrom<PartFields> for Part {
    type Error = &'static str;

    fn try_from(part: PartFields) -> Result<Self, Self::Error> {
        let (url, base64, filename, media_type) = match part.file {
            Some(file) => (file.uri, file.bytes, file.name, file.mime_type),
            None => (part.url, part.raw, part.filename, part.media_type),
        };
        let mut metadata = part.metadata;
        let has_data = part.data.as_ref().is_some_and(|data| data.view() != View::NULL);
        let content = match (part.text, part.data, url, base64) {
            (Some(text), _, None, None) if !has_data => Content::Text(text),
            (None, Some(data), None, None) => Content::Data(unwrapped(data, &mut metadata)),
            (None, _, Some(url), _) if !has_data => Content::Url(url),
            (None, _, None, Some(FileBytes(decoded))) if !has_data => Content::Raw(decoded?),
            _ => return Err("a part must hold exactly one of text, data or a file"),
        };
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        Ok(Self { content, filename: given(filename), media_type: given(media_type), metadata })
    }
}

fn unwrapped(data: Json, metadata: &mut Option<Json>) -> Json {
    let wrapping = metadata.as_ref().filter(|members| members.view().get(WRAPPED_DATA) == Some(View::TRUE));
    let Some((members, value)) = wrapping.and_then(|members| Some((members, data.view().get("value")?))) else {
        return data;
    };
    *metadata = members.filtered(|name, _| name != WRAPPED_DATA);
    value.into()
}

/// Decoded straight from the request, with no copy of the base64.
struct FileBytes(Result<Bytes, &'static str>);

impl<'de> Deserialize<'de> for FileBytes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_str(TextOrNumber {
            expecting: "a string",
            from_text: |base64| Some(Self(decode(base64).map(Bytes::from))),
            from_number: |_| None,
        })
    }
}

/// ProtoJSON takes either alphabet, with or without padding. The `base64` command also breaks its lines.
fn decode(base64: &str) -> Result<Vec<u8>, &'static str> {
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let alphabet = if base64.contains(['-', '_']) { &alphabet::URL_SAFE } else { &alphabet::STANDARD };
    let one_line = if base64.contains('\n') { Cow::Owned(base64.replace(['\r', '\n'], "")) } else { base64.into() };
    GeneralPurpose::new(alphabet, config).decode(&*one_line).map_err(|_| "a file's bytes must be in base64")
}

/// Every member that a result has in either revision: 1.0's four wrappers, and the members of what they wrap.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", expecting = "a task, a message or an update")]
pub(super) struct EventFields {
    task: Option<Box<Self>>,
    message: Option<Box<Self>>,
    #[serde(alias = "status_update")]
    status_update: Option<Box<Self>>,
    #[serde(alias = "artifact_update")]
    artifact_update: Option<Box<Self>>,
    id: Option<String>,
    #[serde(alias = "task_id", deserialize_with = "non_empty")]
    task_id: Option<String>,
    #[serde(alias = "context_id", deserialize_with = "non_empty")]
    context_id: Option<String>,
    #[serde(alias = "message_id")]
    message_id: Option<String>,
    role: Option<Role>,
    parts: Option<Vec<Part>>,
    extensions: Option<Vec<String>>,
    status: Option<Status>,
    artifacts: Option<Vec<Artifact>>,
    history: Option<Vec<Message>>,
    artifact: Option<Artifact>,
    append: Option<bool>,
    #[serde(alias = "last_chunk")]
    last_chunk: Option<bool>,
    #[serde(deserialize_with = "metadata")]
    metadata: Option<Json>,
}

impl TryFrom<EventFields> for Event {
    type Error = &'static str;

    fn try_from(fields: EventFields) -> Result<Self, Self::Error> {
        if let Some(wrapped) = fields.task.or(fields.message).or(fields.status_update).or(fields.artifact_update) {
            return (*wrapped).try_into();
        }
        let EventFields { task_id, context_id, metadata, .. } = fields;
        Ok(match (fields.artifact, fields.status, fields.id.filter(|_| task_id.is_none()), fields.parts) {
            (Some(artifact), ..) => Self::Artifact {
                task_id: task_id.unwrap_or_default(),
                context_id: context_id.unwrap_or_default(),
                update: ArtifactUpdate {
                    artifact,
                    append: fields.append.unwrap_or(false),
                    last_chunk: fields.last_chunk.unwrap_or(false),
                },
                metadata,
            },
            (_, Some(status), Some(id), _) => Self::Task(Task {
                id,
                context_id: context_id.unwrap_or_default(),
                status,
                artifacts: fields.artifacts.unwrap_or_default(),
                history: fields.history.unwrap_or_default(),
                metadata,
            }),
            (_, Some(status), ..) => Self::Status {
                task_id: task_id.unwrap_or_default(),
                context_id: context_id.unwrap_or_default(),
                status,
                metadata,
            },
            (.., Some(parts)) => Self::Message(Message {
                message_id: fields.message_id.unwrap_or_default(),
                role: fields.role.unwrap_or_default(),
                parts,
                context_id,
                task_id,
                metadata,
                extensions: fields.extensions.unwrap_or_default(),
                reference_task_ids: Vec::new(),
            }),
            _ => return Err("the result is no task, message or update"),
        })
    }
}

/// ProtoJSON writes an enum by name or by number, and a number bare or quoted.
struct TextOrNumber<T> {
    expecting: &'static str,
    from_text: fn(&str) -> Option<T>,
    from_number: fn(u64) -> Option<T>,
}

impl<T> Visitor<'_> for TextOrNumber<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.expecting)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.from_text)(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        (self.from_number)(number).ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        if number >= 0.0 && number.fract() == 0.0 {
            self.visit_u64(number as u64)
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TextOrNumber {
            expecting: "the role ROLE_USER (user in 0.3) or ROLE_AGENT (agent)",
            from_text: |name| match name {
                "ROLE_USER" | "user" => Some(Self::User),
                // Agents built on a model's message types use its names.
                "ROLE_AGENT" | "agent" | "assistant" | "model" | "system" | "tool" => Some(Self::Agent),
                _ => None,
            },
            from_number: |number| match number {
                1 => Some(Self::User),
                2 => Some(Self::Agent),
                _ => None,
            },
        })
    }
}

impl<'de> Deserialize<'de> for TaskState {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TextOrNumber {
            expecting: "a task state such as TASK_STATE_COMPLETED",
            from_text: Self::from_name,
            from_number: |number| Self::ALL.get(usize::try_from(number).ok()?).copied(),
        })
    }
}

/// A length or a size.
pub(super) struct Count(pub u32);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TextOrNumber {
            expecting: "a whole number from 0 to 4294967295",
            from_text: |text| text.parse().ok().map(Self),
            from_number: |number| number.try_into().ok().map(Self),
        })
    }
}
