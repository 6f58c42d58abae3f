//! A provider's address, as people paste it and as it is called.

use std::net::Ipv4Addr;

use outbound::Refused;
use types::connections::ConnectionKind;
use url::Url;

use crate::{Error, Result, base::text, catalog::Catalog};

/// The address to which the protocol's own paths are appended. It ends with a slash.
pub(super) fn base_url(kind: ConnectionKind, typed: &str) -> Result<Url> {
    let typed = text::paragraphs("base_url", typed, 2_000)?;
    let example = kind.default_base_url();
    let typed = if typed.is_empty() { example } else { &typed };
    let parsed = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = parsed.ok_or_else(|| refuse(format!("Give an http or https address, such as {example}")))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err(refuse("The address must have no user, password, query or fragment. A key has its own field."));
    }
    let without = |endings: &[&str]| {
        let path = url.path().trim_end_matches('/');
        endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path)).to_owned()
    };
    let is_host_alone = url.path() == "/" && !typed.ends_with('/');
    let path = match kind {
        ConnectionKind::Openai if is_host_alone => "/v1/".into(),
        ConnectionKind::Openai => without(&["/chat/completions"]) + "/",
        ConnectionKind::Anthropic => without(&["/messages", "/v1"]) + "/v1/",
        ConnectionKind::Gemini if url.path() == "/" => "/v1beta/".into(),
        ConnectionKind::Gemini => without(&["/models"]) + "/",
        ConnectionKind::Ollama => without(&["/chat", "/api", "/v1"]) + "/",
    };
    url.set_path(&path);
    Ok(url)
}

/// Refuses at once what the outbound rule would refuse at every call. Other host names are checked as they resolve.
pub(super) fn require_public(app: &Catalog, url: &Url) -> Result<()> {
    let is_closed_localhost = url.domain() == Some("localhost")
        && !outbound::permits(&app.settings.allow_outbound, Ipv4Addr::LOCALHOST.into());
    let verdict = if is_closed_localhost { Err(Refused::NotPublic) } else { app.outbound.check(url) };
    verdict.map_err(|cause| refuse(format!("This cannot be called: {cause}.")))
}

fn refuse(message: impl Into<String>) -> Error {
    Error::invalid("base_url", message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_its_provider_documents_it_and_reads_the_same_again() {
        use ConnectionKind::{Anthropic, Gemini, Ollama, Openai};
        for (kind, typed, path) in [
            (Openai, "", "/v1/"),
            (Openai, "/", "/"),
            (Openai, "/openai/v1", "/openai/v1/"),
            (Openai, "/v1/chat/completions", "/v1/"),
            (Anthropic, "", "/v1/"),
            (Anthropic, "/anthropic", "/anthropic/v1/"),
            (Anthropic, "/v1/messages", "/v1/"),
            (Gemini, "/", "/v1beta/"),
            (Ollama, "/v1/", "/"),
            (Ollama, "/api/chat", "/"),
        ] {
            let url = base_url(kind, &format!(" https://example.com{typed} ")).unwrap();
            assert_eq!(url.path(), path, "{kind:?} {typed}");
            assert_eq!(base_url(kind, url.as_str()).unwrap(), url);
        }
        for kind in ConnectionKind::ALL {
            assert_eq!(base_url(kind, "").unwrap().as_str(), kind.default_base_url());
        }
    }
}
