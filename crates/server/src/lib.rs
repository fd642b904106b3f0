//! Serves the site from memory.

use std::{
    collections::HashMap,
    future::Future,
    io::{self, Write},
    sync::Arc,
};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use sha2::{Digest, Sha256};
use tokio::{net::TcpListener, sync::OnceCell};

/// The site's files, by path.
pub struct Site(HashMap<String, Asset>);

struct Asset {
    bytes: &'static [u8],
    /// Both are made when they are first asked for, so that the server starts at once.
    tag: OnceCell<String>,
    brotli: OnceCell<Bytes>,
}

impl FromIterator<(String, &'static [u8])> for Site {
    fn from_iter<I: IntoIterator<Item = (String, &'static [u8])>>(files: I) -> Self {
        Self(
            files
                .into_iter()
                .map(|(path, bytes)| (path, Asset { bytes, tag: OnceCell::new(), brotli: OnceCell::new() }))
                .collect(),
        )
    }
}

/// Answers on `listener` until `stop` is ready.
pub async fn serve(
    listener: TcpListener,
    site: Site,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let routes = Router::new().fallback_service(get(asset).with_state(Arc::new(site)));
    axum::serve(listener, routes).with_graceful_shutdown(stop).await
}

async fn asset(State(site): State<Arc<Site>>, uri: Uri, request: HeaderMap) -> Response {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(asset) = site.0.get(path) else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    let said = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();

    let hex = |hash: &[u8]| hash[..12].iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let tag = asset.tag.get_or_init(async || format!("W/\"{}\"", hex(&Sha256::digest(asset.bytes)))).await;
    let headers = [
        (header::ETAG, tag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    if said(header::IF_NONE_MATCH) == tag {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    if !said(header::ACCEPT_ENCODING).split(',').any(|encoding| encoding.trim() == "br") {
        return (headers, asset.bytes).into_response();
    }
    let bytes = asset.bytes;
    let compress =
        async || tokio::task::spawn_blocking(move || compress(bytes)).await.expect("compressing does not panic");
    (
        headers,
        [(header::CONTENT_ENCODING, HeaderValue::from_static("br"))],
        asset.brotli.get_or_init(compress).await.clone(),
    )
        .into_response()
}

fn compress(bytes: &[u8]) -> Bytes {
    // The first visitor waits for this, so the largest files get a quicker setting.
    let quality = if bytes.len() > 8 << 20 { 5 } else { 9 };
    let mut writer = brotli::CompressorWriter::new(Vec::new(), 1 << 16, quality, 22);
    writer.write_all(bytes).expect("writing to memory does not fail");
    writer.into_inner().into()
}
