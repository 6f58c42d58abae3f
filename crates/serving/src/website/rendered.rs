//! A turn as the chat gets it. Only the fields named `html` are markup; the chat sets all others as text.

use domain::tasks::visitor::VisitorTurn;
use serde_json::{Value, json};

pub fn list(turns: Vec<VisitorTurn>) -> Vec<u8> {
    json!({"turns": Vec::from_iter(turns.into_iter().map(turn))}).to_string().into_bytes()
}

pub fn turn(turn: VisitorTurn) -> Value {
    let markdown = |text: &str| json!({"html": safe_html::from_markdown(text)});
    let messages = turn
        .messages
        .iter()
        .map(|said| if said.from_agent { markdown(&said.text) } else { json!({"text": said.text}) });
    let sources = turn.sources.iter().map(|source| json!({"title": source.title, "url": on_the_web(&source.url)}));
    let files = turn.files.iter().map(|file| json!({"name": file.name, "id": file.id, "url": on_the_web(&file.url)}));
    json!({
        "id": turn.id,
        "state": turn.state,
        "messages": Vec::from_iter(messages),
        "answer": markdown(&turn.answer),
        // As text, since a browser would round long numbers.
        "data": Vec::from_iter(turn.data.iter().map(|data| data.as_str())),
        "notice": turn.notice.as_deref().map(markdown),
        "sources": Vec::from_iter(sources),
        "files": Vec::from_iter(files),
        "remarks": turn.remarks,
    })
}

fn on_the_web(address: &Option<String>) -> Option<String> {
    url::Url::parse(address.as_ref()?).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::on_the_web;

    #[test]
    fn a_source_or_a_file_links_only_to_the_web() {
        let kept = [" JavaScript:alert(1)", "data:text/html,x", "/cabinet", "https://example.com/a b"]
            .map(|address| on_the_web(&Some(address.into())));
        assert_eq!(kept, [None, None, None, Some("https://example.com/a%20b".into())]);
    }
}
