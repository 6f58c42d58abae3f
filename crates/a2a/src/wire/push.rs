//! Push notifications: their configs, the four methods on those, and what is posted.

use std::fmt;

use http::{HeaderMap, HeaderValue, header};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    error::RpcError,
    fields::{check_id, invalid, read},
    limits::MAX_PUSH_FIELD_BYTES,
    model::{
        Revision::{self, V03, V10},
        Task,
    },
    read::{non_empty, or_default},
    reply::{ReplyTo, write_task_event},
    spelled::write_json,
};

/// The SDKs disagree on the name: Python's and JavaScript's use the first, and Go's the second.
const TOKEN_HEADERS: [&str; 2] = ["x-a2a-notification-token", "a2a-notification-token"];

/// Where a task's notifications go. It is read from either revision's spelling.
#[derive(Clone, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(expecting = "a push notification config object")]
pub struct PushConfig {
    #[serde(default, deserialize_with = "non_empty")]
    pub id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub url: String,
    #[serde(default, deserialize_with = "non_empty")]
    token: Option<String>,
    authentication: Option<Authentication>,
}

#[derive(Clone, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(expecting = "an authentication object")]
struct Authentication {
    #[serde(default, deserialize_with = "non_empty")]
    scheme: Option<String>,
    /// In 0.3, which leaves the choice to the agent.
    #[serde(default, deserialize_with = "or_default")]
    schemes: Vec<String>,
    #[serde(default, deserialize_with = "non_empty")]
    credentials: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PushCall {
    pub task_id: String,
    pub action: PushAction,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PushAction {
    Set(PushConfig),
    /// 0.3 may leave the id out.
    Get(Option<String>),
    List,
    Delete(String),
}

/// What a [`PushCall`] is answered with.
pub enum PushResult {
    Config(PushConfig),
    Configs(Vec<PushConfig>),
    Deleted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PushMethod {
    Set,
    Get,
    List,
    Delete,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFields {
    /// The config's in 1.0, and the task's in 0.3.
    #[serde(default, deserialize_with = "non_empty")]
    id: Option<String>,
    #[serde(default, alias = "task_id", deserialize_with = "non_empty")]
    task_id: Option<String>,
    #[serde(default, alias = "push_notification_config_id", deserialize_with = "non_empty")]
    push_notification_config_id: Option<String>,
    #[serde(alias = "push_notification_config")]
    push_notification_config: Option<PushConfig>,
}

pub(super) fn call(json: &str, revision: Revision, method: PushMethod) -> Result<PushCall, RpcError> {
    let fields: CallFields = read(json)?;
    let required = |field, id: Option<String>| {
        check_id(field, id.as_deref())?;
        id.ok_or_else(|| invalid(field, "is required"))
    };
    let (task_id, id_field, id) = match (revision, method) {
        (V10, _) | (V03, PushMethod::Set) => (required("taskId", fields.task_id)?, "id", fields.id),
        (V03, _) => (required("id", fields.id)?, "pushNotificationConfigId", fields.push_notification_config_id),
    };
    let action = match (method, revision) {
        (PushMethod::Set, V10) => PushAction::Set(read::<PushConfig>(json)?.checked("")?),
        (PushMethod::Set, V03) => {
            let config = fields.push_notification_config;
            let config = config.ok_or_else(|| invalid("pushNotificationConfig", "is required"))?;
            PushAction::Set(config.checked("pushNotificationConfig.")?)
        }
        (PushMethod::Get, V03) if id.is_none() => PushAction::Get(None),
        (PushMethod::Get, _) => PushAction::Get(Some(required(id_field, id)?)),
        (PushMethod::List, _) => PushAction::List,
        (PushMethod::Delete, _) => PushAction::Delete(required(id_field, id)?),
    };
    Ok(PushCall { task_id, action })
}

impl PushConfig {
    /// `path` leads from `params` to the config. No refusal repeats a value, since each can be a secret.
    pub(super) fn checked(mut self, path: &str) -> Result<Self, RpcError> {
        let refuse = |field: &str, complaint: &str| Err(invalid(&format!("{path}{field}"), complaint));
        check_id(&format!("{path}id"), self.id.as_deref())?;
        if self.url.is_empty() {
            return refuse("url", "is required");
        }
        if let Some(given) = &mut self.authentication {
            given.scheme = given.scheme.take().or(std::mem::take(&mut given.schemes).into_iter().next());
        }
        let (scheme, credentials) = self.scheme_and_credentials();
        let in_headers = [
            ("token", self.token.as_deref()),
            ("authentication.scheme", scheme),
            ("authentication.credentials", credentials),
        ];
        for (field, text) in in_headers.into_iter().chain([("url", Some(&*self.url))]) {
            let text = text.unwrap_or_default();
            if text.len() > MAX_PUSH_FIELD_BYTES {
                return refuse(field, &format!("is longer than {MAX_PUSH_FIELD_BYTES} bytes"));
            }
            if field != "url" && !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
                return refuse(field, "must be printable ASCII, since it is sent in a header");
            }
        }
        if credentials.is_some() && scheme.is_none_or(str::is_empty) {
            return refuse("authentication", "must name a scheme for its credentials, such as Bearer");
        }
        Ok(self)
    }

    fn scheme_and_credentials(&self) -> (Option<&str>, Option<&str>) {
        self.authentication.as_ref().map_or((None, None), |it| (it.scheme.as_deref(), it.credentials.as_deref()))
    }

    /// The headers and the body that tell the receiver of `task`: in 1.0 a `StreamResponse`, and in 0.3 the task itself.
    pub fn notification(&self, revision: Revision, task: &Task) -> (HeaderMap, Vec<u8>) {
        let media_type = if revision == V10 { "application/a2a+json" } else { "application/json" };
        let mut headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(media_type))]);
        let (scheme, credentials) = self.scheme_and_credentials();
        let authorization = scheme.zip(credentials).map(|(scheme, credentials)| format!("{scheme} {credentials}"));
        let tokens = TOKEN_HEADERS.map(|name| (name, &self.token));
        for (name, secret) in tokens.into_iter().chain([("authorization", &authorization)]) {
            if let Some(Ok(mut value)) = secret.as_deref().map(HeaderValue::from_str) {
                value.set_sensitive(true);
                headers.insert(name, value);
            }
        }
        let mut body = Vec::new();
        write_task_event(&mut body, revision, task);
        (headers, body)
    }

    /// Without the credentials, which only the receiver gets.
    fn spelled(&self, revision: Revision, task_id: &str) -> Value {
        let mut config = json!({"id": self.id, "url": self.url});
        if let Some(token) = &self.token {
            config["token"] = token.as_str().into();
        }
        if let (Some(scheme), _) = self.scheme_and_credentials() {
            config["authentication"] =
                if revision == V10 { json!({"scheme": scheme}) } else { json!({"schemes": [scheme]}) };
        }
        if revision == V03 {
            config = json!({"pushNotificationConfig": config});
        }
        config["taskId"] = task_id.into();
        config
    }
}

impl fmt::Debug for PushConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PushConfig").field("id", &self.id).finish_non_exhaustive()
    }
}

impl ReplyTo {
    pub fn push_result(&self, out: &mut Vec<u8>, task_id: &str, result: &PushResult) {
        let spelled = |config: &PushConfig| config.spelled(self.revision, task_id);
        let result = match (result, self.revision) {
            (PushResult::Config(config), _) => spelled(config),
            (PushResult::Configs(configs), V03) => configs.iter().map(spelled).collect(),
            (PushResult::Configs(configs), V10) => {
                json!({"configs": Vec::from_iter(configs.iter().map(spelled)), "nextPageToken": ""})
            }
            (PushResult::Deleted, V03) => Value::Null,
            (PushResult::Deleted, V10) => json!({}),
        };
        self.open(out, "result");
        write_json(out, &result);
        out.push(b'}');
    }
}
