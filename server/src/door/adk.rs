//! Google ADK as a caller.
//!
//! ADK does not join appended chunks: version 2 keeps only the last chunk, and version 1 only those that do not append.
//! Its stream therefore opens with an empty chunk and closes with the whole answer, not appended. That would double
//! the text for clients that just concatenate, so it is done for ADK alone.

use a2a::Message;

/// ADK is known by the mark it puts on its user's parts, or by the words with which it relays another agent.
pub fn is_sender_of(message: &Message) -> bool {
    message.parts.iter().any(|part| {
        part.metadata.as_ref().is_some_and(|metadata| metadata.get("is_user_input").is_some())
            || part.as_text().is_some_and(|text| text.starts_with("For context:"))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_adk_is_taken_for_adk() {
        let is_adk = |part| is_sender_of(&serde_json::from_value(json!({"parts": [part]})).unwrap());
        assert!(is_adk(json!({"text": "hi", "metadata": {"is_user_input": true}})));
        assert!(is_adk(json!({"text": "For context: the other agent said so"})));
        assert!(!is_adk(json!({"text": "hi", "metadata": {"source": "web"}})));
    }
}
