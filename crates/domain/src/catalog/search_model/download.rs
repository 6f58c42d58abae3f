//! Fetches the default search model from Hugging Face, at one revision and with known checksums.

use std::{path::Path, time::Duration};

use search::Model;
use sha2::{Digest, Sha256};
use tokio::{fs, io::AsyncWriteExt};
use url::Url;

pub const NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
/// Each file's name, size and SHA-256. The weights come last, so a folder that has them is complete.
const FILES: [(&str, u64, &str); 3] = [
    (Model::CONFIG, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    (Model::TOKENIZER, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    (Model::WEIGHTS, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
];
const BYTES: u64 = FILES[0].1 + FILES[1].1 + FILES[2].1;
const CONNECT_WITHIN: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("The search model could not be fetched: {}.", causes(.0))]
    Hub(reqwest::Error),
    #[error("The hub's {0} does not have the expected checksum, so it was not kept.")]
    Checksum(&'static str),
    #[error("The search model could not be saved: {0}.")]
    Disk(#[from] std::io::Error),
}

/// Without the address, which may hold a mirror's password.
impl From<reqwest::Error> for DownloadError {
    fn from(error: reqwest::Error) -> Self {
        Self::Hub(error.without_url())
    }
}

fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    Vec::from_iter(std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string)).join(": ")
}

/// Leaves a folder alone that has a model already. `progress` is given percentages.
pub async fn download(
    hub: &Url,
    proxy: Option<outbound::Proxy>,
    folder: &Path,
    mut progress: impl FnMut(u8),
) -> Result<(), DownloadError> {
    if fs::try_exists(folder.join(Model::WEIGHTS)).await? {
        return Ok(());
    }
    // Only the operator names the hub, so the rule for members' addresses does not apply.
    let client = reqwest::Client::builder().connect_timeout(CONNECT_WITHIN).read_timeout(LONGEST_SILENCE);
    let client = proxy.iter().fold(client, |client, proxy| client.proxy(proxy.unguarded())).build()?;
    fs::create_dir_all(folder).await?;
    let mut received = 0;
    for (name, size, checksum) in FILES {
        let address = format!("{}/{NAME}/resolve/{REVISION}/{name}", hub.as_str().trim_end_matches('/'));
        let mut reply = client.get(address).send().await?.error_for_status()?;
        let (file, partial) = tempfile::NamedTempFile::new_in(folder)?.into_parts();
        let (mut file, mut digest, end) = (fs::File::from_std(file), Sha256::new(), received + size);
        while let Some(chunk) = reply.chunk().await? {
            received += chunk.len() as u64;
            if received > end {
                return Err(DownloadError::Checksum(name));
            }
            digest.update(&chunk);
            file.write_all(&chunk).await?;
            progress((100 * received / BYTES) as u8);
        }
        if hex::encode(digest.finalize()) != checksum {
            return Err(DownloadError::Checksum(name));
        }
        file.flush().await?;
        file.sync_all().await?;
        // The server may run as another user than the one who downloads.
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644)).await?;
        partial.persist(folder.join(name)).map_err(std::io::Error::from)?;
    }
    Ok(())
}
