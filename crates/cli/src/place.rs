//! The options that say where a server's data is.

use std::path::PathBuf;

use anyhow::ensure;
use handwave_server::{Hub, Place};
use url::Url;

#[derive(clap::Args)]
pub struct PlaceOptions {
    /// The folder for the server's data
    #[arg(long, value_name = "DIR", env = "HANDWAVE_DATA", default_value = "handwave-data")]
    pub data: PathBuf,
    /// postgres://USER:PASSWORD@HOST/NAME, in place of SQLite in that folder
    #[arg(long, value_name = "URL", env = "HANDWAVE_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// s3://BUCKET/PREFIX or a folder, for the recordings; the AWS_ variables give the bucket's address and keys
    #[arg(long, value_name = "URL", env = "HANDWAVE_STORAGE")]
    storage: Option<String>,
}

impl PlaceOptions {
    fn place(&self) -> Place {
        Place { folder: self.data.clone(), database: self.database.clone(), storage: self.storage.clone() }
    }

    pub async fn open(&self) -> anyhow::Result<Hub> {
        Ok(Hub::open(&self.place()).await?)
    }

    /// For commands that would otherwise work on a new, empty server without saying so.
    pub async fn open_used(&self) -> anyhow::Result<Hub> {
        ensure!(
            self.place().is_used(),
            "{}: no server has its data here; name its folder with --data",
            self.data.display()
        );
        self.open().await
    }
}

/// An address under which the site is found, with a slash at its end.
pub fn site_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(&format!("{}/", text.trim_end_matches('/'))).ok();
    let is_plain =
        |url: &Url| ["http", "https"].contains(&url.scheme()) && url.query().is_none() && url.fragment().is_none();
    url.filter(is_plain).ok_or("give an address such as https://example.org/handwave".into())
}

pub fn link(site: &Url, key: &str) -> String {
    format!("{site}#key={key}")
}
