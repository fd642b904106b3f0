use std::{
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::Context;
use handwave_server::{Certificate, Hub, Purpose, Site, lan_addresses};
use qrcode::{QrCode, render::unicode::Dense1x2};
use serde_json::json;
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};
use url::Url;

use crate::{
    output::Output,
    place::{PlaceOptions, link, site_url},
    site,
    stopping::stop_signal,
};

const NO_SITE: &str = "this binary has no site, so it serves only the API; `./dev start` and `./dev build` make one";
const NO_PHONE: &str = "no other device has reached this server yet. If phones cannot open the address, the network may isolate \
    its clients, as school and guest networks do, or this computer's firewall may be in the way. Other routes: put \
    this computer and the phones on one phone's hotspot; run the server at a public address (docs/server.md); or put \
    the static site on any HTTPS host, which does everything but shared studies";

/// Serve the studio to a browser, and shared studies to those who have their links
///
/// Browsers give a page the microphone only on localhost or over HTTPS.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  handwave serve --lan\n  handwave serve --public-url https://example.org/handwave")]
pub struct Serve {
    /// The address to answer on; port 0 picks a free one [default: 127.0.0.1:8080, or with --lan 0.0.0.0:8443]
    #[arg(long, value_name = "ADDR", env = "HANDWAVE_LISTEN")]
    listen: Option<String>,
    #[command(flatten)]
    place: PlaceOptions,
    /// Let phones on the local network in, over HTTPS with a certificate of the server's own
    #[arg(long)]
    lan: bool,
    /// The address under which a reverse proxy offers this server
    #[arg(long, value_name = "URL", env = "HANDWAVE_PUBLIC_URL", value_parser = site_url)]
    public_url: Option<Url>,
    /// Serve HTTPS with this certificate chain, as PEM
    #[arg(long, value_name = "FILE", requires = "key")]
    certificate: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    key: Option<PathBuf>,
    /// How much all who come through one participants' link may send together
    #[arg(long, value_name = "MB", default_value_t = Hub::USUAL_LINK_QUOTA_MB, value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    link_quota: u64,
    /// What to log on standard error, as JSON: off, error, info, or debug for reads too
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
    /// With --lan, how long to wait for a phone before saying what may be wrong
    #[arg(long, value_name = "SECONDS", default_value_t = 90, hide = true)]
    patience: u64,
}

impl Serve {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        if site::asset("index.html").is_none() {
            output.note(NO_SITE);
        }
        // Only our own lines, since a library's could hold an address.
        let lines =
            tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_writer(std::io::stderr);
        tracing_subscriber::registry().with(lines).with(Targets::new().with_target("handwave_server", self.log)).init();
        tokio::runtime::Runtime::new()?.block_on(self.serve(output))
    }

    async fn serve(self, output: &Output) -> anyhow::Result<()> {
        let address = self.listen.as_deref().unwrap_or(if self.lan { "0.0.0.0:8443" } else { "127.0.0.1:8080" });
        let listener = bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}; choose another address with --listen"))?;
        let mut hub = self.place.open().await?;
        hub.check_storage(Purpose::Using).await?;
        hub.link_quota = self.link_quota << 20;
        let certificate = match self.certificate.zip(self.key) {
            Some((chain, key)) => Some(Certificate { chain, key }),
            None => self.lan.then(|| Certificate::own(&self.place.data)).transpose()?,
        };
        let own_url = own_url(listener.local_addr()?, certificate.is_some(), self.lan)?;
        let (url, admin_key) = (self.public_url.clone().unwrap_or(own_url.clone()), hub.admin_key(false).await?);

        let mut text = format!("Handwave is at {url}");
        if self.lan {
            let code =
                QrCode::new(url.as_str())?.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
            text += &format!("\n{code}\nEach phone will warn about the certificate once; choose to go on.");
        }
        let admin_link = admin_key.map(|key| link(&url, &key));
        text += &admin_link.as_ref().map_or(
            "\nFor a new administrator's link, run `handwave admin-link`.".into(),
            |link| {
                format!(
                    "\nTo create shared studies, open the administrator's link. Keep it; it is shown only once:\n{link}"
                )
            },
        );
        let announce = || {
            output.result(json!({ "url": url.as_str(), "local_url": own_url.as_str(), "admin_link": admin_link }), text)
        };

        let visited = Arc::new(AtomicBool::new(false));
        let site = Site {
            assets: site::asset,
            public_url: self.public_url.or(self.lan.then(|| own_url.clone())),
            certificate,
            visited: visited.clone(),
        };
        let advise = async {
            tokio::time::sleep(Duration::from_secs(self.patience)).await;
            if self.lan && !visited.load(Ordering::Relaxed) {
                output.note(NO_PHONE);
            }
            std::future::pending().await
        };
        let stopped = stop_signal()?;
        let stop = async { tokio::select!(() = stopped => {}, () = advise => {}) };
        Ok(handwave_server::serve(listener, hub, site, announce, stop).await?)
    }
}

/// With room for a whole class that connects at once.
async fn bind(address: &str) -> anyhow::Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().context("it names no address")?;
    let socket = if address.is_ipv4() { tokio::net::TcpSocket::new_v4() } else { tokio::net::TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket.listen(4096)?.into_std()?)
}

fn own_url(mut address: SocketAddr, is_secure: bool, lan: bool) -> anyhow::Result<Url> {
    if address.ip().is_unspecified() && lan {
        address.set_ip(
            *lan_addresses()
                .first()
                .context("this computer is on no network; connect it to the one that the phones use")?,
        );
    }
    let host =
        if address.ip().is_unspecified() { format!("localhost:{}", address.port()) } else { address.to_string() };
    Ok(Url::parse(&format!("{}://{host}/", if is_secure { "https" } else { "http" }))?)
}
