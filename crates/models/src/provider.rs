//! One connection's provider.

use std::time::Duration;

use outbound::body_within;
use reqwest::{
    Method, RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};
use tokio::time::timeout;
use url::Url;

use crate::{
    body, error::ProviderError, listing, protocol::Protocol, quirks::Quirks, reply::ReplyStream, request::Call,
    think::Beginning, wire,
};

const LISTING_TIMEOUT: Duration = Duration::from_secs(15);
const MOST_PAGE_BYTES: usize = 4 << 20;
const MOST_MODELS: usize = 5_000;
const MOST_PAGES: usize = 100;
const LONGEST_CAUSE: usize = 700;
/// A shorter key can be part of an ordinary word.
const SHORTEST_DISTINCT_KEY: usize = 8;
/// They serve only their own models, and send reasoning apart or between two tags.
const MAKERS: [&str; 3] = ["api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com"];

pub struct Provider {
    protocol: Protocol,
    base_url: Url,
    key: Option<SecretString>,
    http: reqwest::Client,
    silence: Duration,
}

impl Provider {
    /// The path of `base_url` ends with a slash. `http` decides which addresses can be reached, and `silence` is how
    /// long the provider may send nothing.
    pub fn new(
        protocol: Protocol,
        base_url: Url,
        key: Option<SecretString>,
        http: reqwest::Client,
        silence: Duration,
    ) -> Self {
        Self { protocol, base_url, key, http, silence }
    }

    pub fn base_url(&self) -> &Url {
        &self.base_url
    }

    /// Sorted, and from all pages of the list.
    pub async fn models(&self) -> Result<Vec<String>, ProviderError> {
        timeout(LISTING_TIMEOUT.min(self.silence), self.all_pages()).await.map_err(|_| ProviderError::Stalled)?
    }

    async fn all_pages(&self) -> Result<Vec<String>, ProviderError> {
        let (path, longest_page) = listing::address(self.protocol);
        let (mut names, mut next) = (Vec::new(), None::<(&str, String)>);
        for _ in 0..MOST_PAGES {
            let query = longest_page.into_iter().chain(next.as_ref().map(|(name, value)| (*name, value.as_str())));
            let response = self.send(self.request(Method::GET, path, &Vec::from_iter(query))).await?;
            let page = listing::read(self.protocol, &body::parse(&body_within(response, MOST_PAGE_BYTES).await?)?)?;
            names.extend(page.names);
            next = page.next;
            if next.is_none() || names.len() > MOST_MODELS {
                break;
            }
        }
        if next.is_some() || names.len() > MOST_MODELS {
            return Err(ProviderError::TooMuch(format!("{MOST_MODELS} models, or {MOST_PAGES} pages of them")));
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// Makes the call, with these further `headers`. If the provider refuses a part of it, that is added to `quirks` and the call is made again.
    pub async fn stream(
        &self,
        call: &Call<'_>,
        headers: &HeaderMap,
        quirks: &mut Quirks,
    ) -> Result<ReplyStream, ProviderError> {
        let mut call = *call;
        loop {
            let protocol = quirks.protocol(self.protocol);
            let sent = quirks.applied_to(&call);
            let (path, query) = wire::address(protocol, sent.model);
            let body = serde_json::to_vec(&wire::body(protocol, &sent, quirks)).expect("a tree has only text keys");
            let request = self.request(Method::POST, &path, query).header(CONTENT_TYPE, "application/json").body(body);
            match self.send(request.headers(headers.clone())).await {
                Ok(response) => {
                    let frames = body::frames(response, self.silence, protocol == Protocol::Ollama).await?;
                    let beginning = self.beginning(&sent, quirks);
                    return Ok(ReplyStream::new(frames, wire::decoder(protocol, &sent), beginning, sent.effort));
                }
                Err(error) if quirks.learn(&error, protocol, &sent, &mut call.cap) => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// A model's template can differ by the effort, so each has to show itself once.
    fn beginning(&self, call: &Call, quirks: &Quirks) -> Beginning {
        let host = self.base_url.domain().unwrap_or_default();
        if MAKERS
            .iter()
            .any(|maker| host.strip_suffix(maker).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
        {
            Beginning::Plain
        } else if !quirks.omits_opening_tag && (call.is_private || quirks.plain_efforts.contains(&call.effort)) {
            Beginning::LikelyPlain
        } else {
            Beginning::InDoubt
        }
    }

    /// One short line without the key.
    pub fn describe(&self, error: &ProviderError) -> String {
        let mut text = error.to_string();
        if let Some(key) = &self.key {
            text = without_key(&text, key.expose_secret());
        }
        let text = text[..text.floor_char_boundary(LONGEST_CAUSE)].replace(char::is_control, " ");
        format!("The provider at {} {}.", self.base_url, text.trim_end_matches(['.', ':', ' ']))
    }

    fn request(&self, method: Method, path: &str, query: &[(&str, &str)]) -> RequestBuilder {
        let (mut url, base) = (self.base_url.clone(), self.base_url.path());
        // Azure has only chat completions under a deployment's path.
        let deployment = base.find("/openai/deployments/").filter(|_| path != "chat/completions");
        url.set_path(
            &deployment.map_or_else(|| format!("{base}{path}"), |at| format!("{}/openai/{path}", &base[..at])),
        );
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut request = self.http.request(method, url);
        if self.protocol == Protocol::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) else { return request };
        let header = match self.protocol {
            Protocol::Anthropic => "x-api-key",
            Protocol::Gemini => "x-goog-api-key",
            // Azure's addresses with an `api-version` read a bearer token as one of Entra ID.
            _ if self.base_url.query().is_some() => "api-key",
            _ => return request.bearer_auth(key),
        };
        match HeaderValue::from_str(key) {
            Ok(mut value) => {
                value.set_sensitive(true);
                request.header(header, value)
            }
            // Sending reports it.
            Err(_) => request.header(header, key),
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ProviderError> {
        let sent = timeout(self.silence, request.send()).await.map_err(|_| ProviderError::Stalled)?;
        let response = sent.map_err(ProviderError::of_sending)?;
        if response.status().is_success() { Ok(response) } else { Err(body::refusal(response).await) }
    }
}

/// A short key is blanked out only where it stands alone.
fn without_key(text: &str, key: &str) -> String {
    let (mut blanked, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(key) {
        let (before, after) = (&text[..at], &text[at + key.len()..]);
        let is_in_a_word = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        if key.len() >= SHORTEST_DISTINCT_KEY || !is_in_a_word {
            blanked.extend([&text[copied..at], "[key]"]);
            copied = at + key.len();
        }
    }
    blanked + &text[copied..]
}
