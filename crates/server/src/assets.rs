//! Serves the site from memory.

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

/// One file of the site.
pub struct Asset {
    pub path: &'static str,
    /// Changes whenever the bytes do.
    pub tag: &'static str,
    pub bytes: &'static [u8],
    pub brotli: &'static [u8],
}

pub async fn asset(State(site): State<&'static [Asset]>, uri: Uri, request: HeaderMap) -> Response {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(asset) = site.iter().find(|asset| asset.path == path) else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    let said = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let tag = format!("W/\"{}\"", asset.tag);
    let headers = [
        (header::ETAG, tag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
        // For pages elsewhere that import handwave.js. The site's files are public; the API is not among them.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")),
    ];
    if said(header::IF_NONE_MATCH) == tag {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if said(header::ACCEPT_ENCODING).split(',').any(|encoding| encoding.trim() == "br") {
        (headers, [(header::CONTENT_ENCODING, "br")], asset.brotli).into_response()
    } else {
        (headers, asset.bytes).into_response()
    }
}
