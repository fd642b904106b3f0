//! The site. A release build holds it; a debug build reads it from its folder at each request.

use handwave_server::Asset;
use rust_embed::Embed;

/// `build.rs` chooses the folder.
#[derive(Embed)]
#[folder = "$HANDWAVE_SITE_FOLDER"]
#[allow_missing = true]
struct Site;

pub fn asset(path: &str) -> Option<Asset> {
    Site::get(path).map(|file| Asset { sha256: file.metadata.sha256_hash(), bytes: file.data })
}
