use std::net::SocketAddr;

use anyhow::{Context, ensure};
use handwave_server::Asset;
use serde_json::json;
use tokio::net::TcpListener;

use crate::output::Output;

static SITE: &[Asset] = include!(concat!(env!("OUT_DIR"), "/site.rs"));

/// Serve the studio to a browser
///
/// Browsers give a page the microphone only on localhost or over HTTPS. Clips stay in the browser;
/// the server stores nothing.
#[derive(clap::Args)]
pub struct Serve {
    /// The address to answer on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// The folder that the server may write to. Clips and models stay in the browser, so it writes nothing
    #[arg(long, value_name = "DIR")]
    data: Option<std::path::PathBuf>,
}

impl Serve {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        ensure!(!SITE.is_empty(), "this binary was built without its site; build it with `./dev build`");
        tokio::runtime::Runtime::new()?.block_on(async {
            let listener = TcpListener::bind(&self.listen).await;
            let listener = listener
                .with_context(|| format!("cannot listen on {}; choose another address with --listen", self.listen))?;
            let url = url(listener.local_addr()?);
            output.result(json!({ "url": url }), format_args!("Handwave is at {url}"));
            let interrupted = async { tokio::signal::ctrl_c().await.unwrap_or_default() };
            Ok(handwave_server::serve(listener, SITE, interrupted).await?)
        })
    }
}

fn url(address: SocketAddr) -> String {
    match address.ip().is_unspecified() {
        true => format!("http://localhost:{}/", address.port()),
        false => format!("http://{address}/"),
    }
}
