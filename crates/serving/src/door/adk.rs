//! Google ADK as a caller.
//!
//! ADK does not apply updates to artifacts. Version 2 keeps every update that is marked as the last chunk. Version 1
//! keeps the task's last artifact at every update that is not an append, and of a blocking reply only the last artifact.
//! What suits it would double the text for clients that just concatenate, so it is done for ADK alone.

use a2a::{Message, Task, merge_metadata, retain_metadata};
use serde_json::json;

/// ADK's own server sets this in a task's metadata, and its client then reads all of the task's artifacts.
const READS_ALL_ARTIFACTS: &str = "https://google.github.io/adk-docs/a2a/a2a-extension/";
/// ADK 2 relays another agent's words between such markers.
const QUOTE_MARKER: &str = "<<<BEGIN_QUOTED_AGENT_CONTENT>>>";

/// ADK marks its user's parts. Its reply to a question has no sign, so all of a task's messages count.
pub fn is_caller_in(history: &[Message]) -> bool {
    history.iter().flat_map(|message| &message.parts).any(|part| {
        part.metadata.as_ref().is_some_and(|metadata| metadata.view().get("is_user_input").is_some())
            || part.as_text().is_some_and(|text| text.contains(QUOTE_MARKER))
    })
}

/// With that metadata ADK 1 drops the status message of a task that has no artifacts, so it is set only with some.
pub fn fit_blocking_reply(task: &mut Task) {
    if task.artifacts.is_empty() {
        retain_metadata(&mut task.metadata, |name, _| name != READS_ALL_ARTIFACTS);
    } else if task.artifacts.len() > 1 || task.status.message.is_some() {
        merge_metadata(&mut task.metadata, Some(json!({READS_ALL_ARTIFACTS: {"adk_agent_executor_v2": true}}).into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_adk_is_taken_for_adk() {
        let is_adk = |part| is_caller_in(&[serde_json::from_value(json!({"parts": [part]})).unwrap()]);
        assert!(is_adk(json!({"text": "hi", "metadata": {"is_user_input": true}})));
        assert!(is_adk(json!({"text": "[desk] said:\n<<<BEGIN_QUOTED_AGENT_CONTENT>>>\nPlain"})));
        assert!(!is_adk(json!({"text": "For context: we ship on Mondays."})));
        assert!(!is_adk(json!({"text": "hi", "metadata": {"source": "web"}})));
    }
}
