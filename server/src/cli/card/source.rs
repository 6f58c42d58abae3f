//! What the user names on the command line: a file, a URL, or `-` for standard input.

use std::{fmt, fs::File, io::Read, path::PathBuf, str::FromStr};

use a2a_client::{
    card::{Card, MAX_CARD_BYTES},
    discovery,
    discovery::CardResponse,
    trust::origin_of,
    verification::PublicKey,
};
use anyhow::{Context, Result};
use outbound::Policy;
use url::Url;

#[derive(Clone, PartialEq)]
pub enum Source {
    Stdin,
    File(PathBuf),
    Url(Url),
}

impl FromStr for Source {
    type Err = url::ParseError;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let is_url = ["http://", "https://"].iter().any(|scheme| typed.trim().to_ascii_lowercase().starts_with(scheme));
        Ok(match typed {
            "-" => Self::Stdin,
            _ if is_url => Self::Url(typed.parse()?),
            _ => Self::File(typed.into()),
        })
    }
}

/// A link is a secret and build logs are widely read, so only a URL's origin is shown.
impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stdin => formatter.write_str("standard input"),
            Self::File(path) => path.display().fmt(formatter),
            Self::Url(url) => formatter.write_str(&origin_of(url)),
        }
    }
}

impl Source {
    /// The card, with the keys that its origin publishes. Nothing is ever fetched for a card from a file.
    pub async fn card(&self, key: Option<&str>) -> Result<(Card, Vec<PublicKey>)> {
        let read = async {
            let Self::Url(url) = self else { return anyhow::Ok((Card::parse(&self.bytes()?)?, Vec::new())) };
            let CardResponse { fetched, .. } = remote(url, key).fetch(None).await?;
            Ok((fetched.card.clone(), fetched.keys.clone()))
        };
        read.await.with_context(|| self.to_string())
    }

    pub async fn keys(&self) -> Result<Vec<PublicKey>> {
        let read = async {
            let Self::Url(url) = self else { return anyhow::Ok(PublicKey::parse_set(&self.bytes()?)?) };
            Ok(discovery::Source::fetch_keys(&Policy::anywhere(), url).await?)
        };
        read.await.with_context(|| format!("the keys from {self}"))
    }

    /// One byte more than a card may have, so that the reader can say that it is too large.
    fn bytes(&self) -> Result<Vec<u8>> {
        let input: Box<dyn Read> = match self {
            Self::File(path) => Box::new(File::open(path)?),
            _ => Box::new(std::io::stdin()),
        };
        let mut bytes = Vec::new();
        input.take(MAX_CARD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

pub fn remote(url: &Url, key: Option<&str>) -> discovery::Source {
    let key = key.map(str::trim).filter(|key| !key.is_empty()).map(Into::into);
    discovery::Source { address: url.clone(), key, key_set: None, policy: Policy::anywhere() }
}
