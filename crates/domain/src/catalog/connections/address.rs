//! A provider's address, as people paste it and as it is called.

use std::net::Ipv4Addr;

use ipnet::IpNet;
use models::Protocol;
use outbound::{Policy, Refused};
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
    let is_openai = matches!(kind, ConnectionKind::Openai | ConnectionKind::Responses);
    let has_other_query = url.query_pairs().any(|(name, _)| !is_openai || name != "api-version");
    if !url.username().is_empty() || url.password().is_some() || has_other_query || url.fragment().is_some() {
        let rule = "The address must have no user, password or fragment, and no query but Azure's api-version.";
        return Err(refuse(format!("{rule} A key has its own field.")));
    }
    if url.query_pairs().next().is_none() {
        url.set_query(None);
    }
    let names_responses = url.path().trim_end_matches('/').ends_with("/responses");
    let without = |endings: &[&str]| {
        let path = url.path().trim_end_matches('/');
        endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path)).to_owned()
    };
    let is_host_alone = url.path() == "/" && !typed.ends_with('/');
    let path = match kind {
        _ if is_openai && url.path() == "/" && is_azure(&url) => "/openai/v1/".into(),
        _ if is_openai && is_host_alone => "/v1/".into(),
        ConnectionKind::Openai | ConnectionKind::Responses => without(&["/chat/completions", "/responses"]) + "/",
        ConnectionKind::Anthropic => without(&["/messages", "/v1"]) + "/v1/",
        ConnectionKind::Gemini if url.path() == "/" => "/v1beta/".into(),
        ConnectionKind::Gemini => without(&["/models"]) + "/",
        ConnectionKind::Ollama => without(&["/chat", "/api", "/v1"]) + "/",
    };
    url.set_path(&path);
    if names_responses && protocol(kind, &url) == Protocol::Chat {
        return Err(refuse(
            "That is an address of the Responses API. Add a connection of the kind `responses` for it.",
        ));
    }
    Ok(url)
}

/// OpenAI's and Azure's current models take tools and reasoning together only over the Responses API.
pub(super) fn protocol(kind: ConnectionKind, url: &Url) -> Protocol {
    let is_at_openai = url.domain().is_some_and(|host| host == "api.openai.com" || host.ends_with(".api.openai.com"));
    let is_at_azure = is_azure(url) && matches!(url.path(), "/openai/" | "/openai/v1/");
    match kind {
        ConnectionKind::Openai if !is_at_openai && !is_at_azure => Protocol::Chat,
        ConnectionKind::Openai | ConnectionKind::Responses => Protocol::Responses,
        ConnectionKind::Anthropic => Protocol::Anthropic,
        ConnectionKind::Gemini => Protocol::Gemini,
        ConnectionKind::Ollama => Protocol::Ollama,
    }
}

fn is_azure(url: &Url) -> bool {
    let host = url.domain().unwrap_or_default();
    [".openai.azure.com", ".cognitiveservices.azure.com"].iter().any(|ending| host.ends_with(ending))
}

/// Refuses at once what the outbound rule would refuse at every call.
pub(crate) fn require_public(app: &Catalog, field: &str, url: &Url) -> Result<()> {
    let checked = check_public(&app.settings.allow_outbound, url).and_then(|()| app.outbound.check(url));
    checked.map_err(|cause| Error::invalid(field, format!("This cannot be called: {cause}.")))
}

/// Checks what the address itself shows. Other host names are checked as they resolve.
pub(super) fn check_public(allowed: &[IpNet], url: &Url) -> Result<(), Refused> {
    if url.domain() == Some("localhost") && !outbound::permits(allowed, Ipv4Addr::LOCALHOST.into()) {
        return Err(Refused::NotPublic);
    }
    Policy::allowing(allowed.iter().copied()).check(url)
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

    #[test]
    fn openai_and_azure_are_spoken_to_over_responses_and_others_over_chat_completions() {
        let deployment = "https://a.openai.azure.com/openai/deployments/main/";
        for (typed, stored, spoken) in [
            ("", "https://api.openai.com/v1/", Protocol::Responses),
            ("https://a.openai.azure.com/", "https://a.openai.azure.com/openai/v1/", Protocol::Responses),
            (
                "https://a.openai.azure.com/openai/responses?api-version=2025-04-01-preview",
                "https://a.openai.azure.com/openai/?api-version=2025-04-01-preview",
                Protocol::Responses,
            ),
            (
                &format!("{deployment}chat/completions?api-version=2024-10-21"),
                &format!("{deployment}?api-version=2024-10-21"),
                Protocol::Chat,
            ),
            ("https://example.com/v1?", "https://example.com/v1/", Protocol::Chat),
        ] {
            let url = base_url(ConnectionKind::Openai, typed).unwrap();
            assert_eq!((url.as_str(), protocol(ConnectionKind::Openai, &url)), (stored, spoken));
        }
        let refusal = base_url(ConnectionKind::Openai, "https://example.com/v1/responses").unwrap_err();
        assert!(refusal.message.contains("of the kind `responses`"));
    }
}
