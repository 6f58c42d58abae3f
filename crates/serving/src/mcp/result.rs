//! A task as the result of a tool.
//!
//! Some clients show their model only `content`, and others only `structuredContent`, so each holds the whole text and
//! the thread.

use a2a::{
    Content, Json, Part, Revision, Task, TaskState,
    plain::{PlainAnswer, parts_to_text},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use domain::{
    App, Claim,
    publishing::access::Partner,
    tasks::{self, TaskError},
};
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, Resource, ResourceContents, object};
use serde_json::{Value, json};

use crate::http::safe_file_name;

/// Of a part while it is on its way: as a block, in the structured result or as base64, and as the reply's text.
const COPIES: usize = 4;
/// A tree takes up to seventy times its text in memory. Further data is only in `content`, as text.
const MOST_STRUCTURED_DATA: usize = 64 << 10;
/// The types that clients pass to a model as a picture.
const PICTURES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub async fn of(app: &App, partner: &Partner, claim: &Claim, mut task: Task) -> CallToolResult {
    task.history.clear();
    if matches!(task.status.state, TaskState::Failed | TaskState::Canceled) {
        // A model would take an answer that was cut short for a whole one.
        task.artifacts.clear();
    }
    fetch_served_files(app, partner, claim, &mut task).await;
    let bytes: usize = task.parts_mut().map(|part| size_of_part(part)).sum();
    // The turn is paid for, so its answer waits for room.
    claim.add_when_free(bytes * COPIES).await;
    claim.work_on(bytes, || written(task)).await
}

pub fn refusal(error: TaskError) -> CallToolResult {
    let wait = match &error {
        TaskError::Limited { wait, .. } => {
            Some(MetaObject(object(json!({"doorplate/retryAfterSeconds": wait.as_secs()}))))
        }
        _ => None,
    };
    CallToolResult::error(vec![ContentBlock::text(error.to_string())]).with_meta(wait)
}

/// An MCP client would not send its key to a file's address. A file that cannot be read now stays a link.
async fn fetch_served_files(app: &App, partner: &Partner, claim: &Claim, task: &mut Task) {
    let (id, folder) =
        (task.id.clone(), format!("{}/tasks/{}/files/", app.settings.public_url.door(partner.agent()), task.id));
    for part in task.parts_mut().collect::<Vec<_>>() {
        if let Content::Url(address) = &part.content
            && let Some(file) = address.strip_prefix(&folder)
            && let Ok(found) = tasks::download(app, partner, claim, &id, file).await
        {
            part.content = Content::Raw(found.bytes);
        }
    }
}

fn size_of_part(part: &Part) -> usize {
    match &part.content {
        Content::Text(text) | Content::Url(text) => text.len(),
        Content::Data(data) => data.as_str().len(),
        Content::Raw(bytes) => bytes.len(),
    }
}

fn written(task: Task) -> CallToolResult {
    let (state, thread) = (task.status.state, &task.context_id);
    let told = task.status.message.map(|message| message.parts).unwrap_or_default();
    let parts = task.artifacts.iter().flat_map(|artifact| &artifact.parts).chain(&told);
    let mut content: Vec<_> =
        parts.clone().enumerate().filter_map(|(place, part)| block(&task.id, place, part)).collect();
    content.push(ContentBlock::text(match state {
        TaskState::InputRequired if told.iter().any(|part| part.as_data().is_some()) => format!(
            "The agent waits for an answer to this form or call. Call ask again with the answer as a JSON object, and with \
             thread {thread}"
        ),
        TaskState::InputRequired => {
            format!("The agent waits for an answer to this question. Call ask again with the answer, and with thread {thread}")
        }
        TaskState::Rejected => format!("The agent declined. Thread: {thread}"),
        TaskState::Canceled => format!("The task was cancelled. Thread: {thread}"),
        _ => format!("Thread: {thread}"),
    }));

    let PlainAnswer { text, data } = PlainAnswer::of(&task.artifacts);
    let mut room = MOST_STRUCTURED_DATA;
    let trees = Vec::from_iter(data.iter().filter_map(|data| {
        room = room.checked_sub(data.as_str().len())?;
        exact_tree(data)
    }));
    let omitted = data.len() - trees.len();
    let mut structured =
        json!({"thread": thread, "task": task.id, "state": state.name(Revision::V03), "answer": text, "data": trees});
    if omitted > 0 {
        structured["omitted_data"] = omitted.into();
    }
    let files = Vec::from_iter(parts.filter(|part| part.is_file()).map(file_summary));
    if !files.is_empty() {
        structured["files"] = files.into();
    }
    if !told.is_empty() {
        structured[if state == TaskState::InputRequired { "question" } else { "notice" }] = parts_to_text(&told).into();
    }
    if let Some(metadata) = task.metadata.and_then(|metadata| exact_tree(&metadata)) {
        structured["metadata"] = metadata;
    }
    let mut result = match state {
        TaskState::Completed | TaskState::InputRequired => CallToolResult::success(content),
        _ => CallToolResult::error(content),
    };
    result.structured_content = Some(structured);
    result
}

/// None also if a tree would round one of its numbers.
fn exact_tree(data: &Json) -> Option<Value> {
    const DIGITS_OF_A_FLOAT: usize = 17;
    let has_long_number =
        data.as_str().split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > DIGITS_OF_A_FLOAT);
    data.small_tree().filter(|tree| !has_long_number || Json::of(tree).as_str() == data.as_str())
}

fn file_summary(file: &Part) -> Value {
    let uri = if let Content::Url(address) = &file.content { Some(address) } else { None };
    json!({"name": file.filename, "mimeType": file.media_type, "uri": uri})
}

fn block(task: &str, place: usize, part: &Part) -> Option<ContentBlock> {
    let media_type = part.media_type.as_deref().unwrap_or("application/octet-stream");
    let name = safe_file_name(part.filename.as_deref().unwrap_or_default());
    Some(match &part.content {
        Content::Text(text) if text.is_empty() => return None,
        Content::Text(text) => ContentBlock::text(text),
        Content::Data(data) => ContentBlock::text(data.as_str()),
        // Clients refuse a whole result for one link that is no address.
        Content::Url(address) if url::Url::parse(address).is_err() => ContentBlock::text(address),
        Content::Url(address) => ContentBlock::resource_link(Resource::new(address, name).with_mime_type(media_type)),
        Content::Raw(bytes) if PICTURES.contains(&media_type) => {
            ContentBlock::image(STANDARD.encode(bytes), media_type)
        }
        Content::Raw(bytes) if media_type.starts_with("audio/") => {
            ContentBlock::audio(STANDARD.encode(bytes), media_type)
        }
        Content::Raw(bytes) => {
            let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
            let uri = format!("doorplate://tasks/{task}/{place}/{}", name.replace('+', "%20"));
            let file = match str::from_utf8(bytes) {
                Ok(text) if media_type.starts_with("text/") => ResourceContents::text(text, uri),
                _ => ResourceContents::blob(STANDARD.encode(bytes), uri),
            };
            ContentBlock::resource(file.with_mime_type(media_type))
        }
    })
}
