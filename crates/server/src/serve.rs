//! Answers on a socket until it is told to stop.

use std::{
    net::{IpAddr, SocketAddr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::{ConnectInfo, MatchedPath, Request},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::{Redirect, Response},
    routing::get,
};
use axum_server::{Handle, tls_rustls::RustlsConfig};
use url::Url;

use crate::{Assets, Certificate, Failure, Hub, assets::asset, routes};

const TIDY_EVERY: Duration = Duration::from_secs(60);
/// For each connection. The usual 400 kB add up when hundreds upload at once.
const BUFFER_BYTES: usize = 48 << 10;
/// How long requests that are under way may take to finish.
const GRACE: Duration = Duration::from_secs(10);

pub struct Site {
    pub assets: Assets,
    /// The address that links are made with, if it is not simply the page's own. It ends with a slash.
    pub public_url: Option<Url>,
    pub certificate: Option<Certificate>,
    /// Set once a device other than this one has asked for anything.
    pub visited: Arc<AtomicBool>,
}

/// This computer's addresses on its local networks, the likeliest first.
pub fn lan_addresses() -> Vec<IpAddr> {
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|it| !it.is_loopback() && it.ip().is_ipv4() && it.is_oper_up());
    // Tunnels and the bridges of containers lead to no phone.
    interfaces.sort_by_key(|it| {
        it.is_p2p()
            || ["docker", "br-", "veth", "virbr", "vmnet", "vEthernet"].iter().any(|name| it.name.starts_with(name))
    });
    interfaces.iter().map(if_addrs::Interface::ip).collect()
}

/// Logs the route's pattern, and neither the address that asked nor anything that it sent.
async fn observe(request: Request, next: Next) -> Response {
    let (began, method, route) =
        (Instant::now(), request.method().clone(), request.extensions().get::<MatchedPath>().cloned());
    let mut response = next.run(request).await;
    let (status, route, ms) =
        (response.status(), route.as_ref().map_or("", MatchedPath::as_str), began.elapsed().as_millis() as u64);
    // Only the site's files have no route, and a page may ask again and again for one that is not there yet.
    match method.is_safe() && (route.is_empty() || !status.is_client_error() && !status.is_server_error()) {
        true => tracing::debug!(%method, route, status = status.as_u16(), ms),
        false => tracing::info!(%method, route, status = status.as_u16(), ms),
    }
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    response
}

fn router(hub: Arc<Hub>, site: &Site) -> Router {
    let mut router = routes::all(hub, site.public_url.clone()).fallback_service(get(asset).with_state(site.assets));
    // A proxy may pass its sub-path on, or take it off.
    if let Some(folder) = site.public_url.as_ref().map(|url| url.path().to_owned()).filter(|folder| folder != "/") {
        let bare = folder.trim_end_matches('/').to_owned();
        router = Router::new()
            .nest_service(&folder, router.clone())
            .route(&bare, get(Redirect::permanent(&folder)))
            .fallback_service(router);
    }
    let (own, visited) = (lan_addresses(), site.visited.clone());
    let note = move |ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request| {
        visited.fetch_or(!peer.ip().is_loopback() && !own.contains(&peer.ip()), Ordering::Relaxed);
        async { request }
    };
    router.layer(middleware::from_fn(observe)).layer(middleware::map_request(note))
}

/// Calls `on_ready` once it answers, and returns when `stop` is ready and the last request is done.
pub async fn serve(
    listener: TcpListener,
    hub: Hub,
    site: Site,
    on_ready: impl FnOnce(),
    stop: impl Future<Output = ()>,
) -> Result<(), Failure> {
    let (hub, handle) = (Arc::new(hub), Handle::new());
    let service = router(hub.clone(), &site).into_make_service_with_connect_info::<SocketAddr>();
    let tls =
        match &site.certificate {
            Some(Certificate { chain, key }) => {
                let config = RustlsConfig::from_pem_file(chain, key).await;
                Some(config.map_err(|cause| {
                    Failure::Internal(format!("{} with {}: {cause}", chain.display(), key.display()))
                })?)
            }
            None => None,
        };
    let mut server =
        axum_server::from_tcp(listener)?.acceptor(axum_server::accept::NoDelayAcceptor).handle(handle.clone());
    server.http_builder().http1().max_buf_size(BUFFER_BYTES);
    let serving = async {
        match tls {
            Some(config) => {
                server
                    .map(|plain| axum_server::tls_rustls::RustlsAcceptor::new(config).acceptor(plain))
                    .serve(service)
                    .await
            }
            None => server.serve(service).await,
        }
    };
    let tidying = async {
        loop {
            drop(hub.tidy().await.inspect_err(|cause| tracing::error!(%cause, "tidying failed")));
            tokio::time::sleep(TIDY_EVERY).await;
        }
    };
    let stopping = async {
        on_ready();
        stop.await;
        tracing::info!("stopping");
        handle.graceful_shutdown(Some(GRACE));
        std::future::pending().await
    };
    tokio::select! {
        served = serving => served?,
        () = tidying => {}
        () = stopping => {}
    }
    hub.close().await;
    Ok(())
}
