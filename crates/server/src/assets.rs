//! Serves the site's files.

use std::borrow::Cow;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

/// One file of the site.
pub struct Asset {
    pub bytes: Cow<'static, [u8]>,
    pub sha256: [u8; 32],
}

/// Finds a file by its path within the site.
///
/// A site may have a compressed copy of any file, as `.brotli/` and that file's SHA-256. So a copy is never stale.
pub type Assets = fn(&str) -> Option<Asset>;

/// Whether a path names a visible file within the site, which in a debug build is a folder on disk.
fn is_within_site(path: &str) -> bool {
    !path.contains(['\\', ':']) && path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}

pub async fn asset(State(find): State<Assets>, uri: Uri, request: HeaderMap) -> Response {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(asset) = Some(path).filter(|path| is_within_site(path)).and_then(find) else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    let said = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let hash = hex::encode(asset.sha256);
    let tag = format!("W/\"{hash}\"");
    let headers = [
        (header::ETAG, tag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
        // For pages elsewhere that import handwave.js. The site's files are public; the API is not among them.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")),
    ];
    if said(header::IF_NONE_MATCH) == tag {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let takes_brotli = said(header::ACCEPT_ENCODING).split(',').any(|encoding| encoding.trim() == "br");
    match takes_brotli.then(|| find(&format!(".brotli/{hash}"))).flatten() {
        Some(compressed) => (headers, [(header::CONTENT_ENCODING, "br")], compressed.bytes).into_response(),
        None => (headers, asset.bytes).into_response(),
    }
}
