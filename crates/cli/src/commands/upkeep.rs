//! The commands that look after a server's data. All of them work while it runs.

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
};

use anyhow::Context;
use handwave_formats::{InFile, export::ZipSink, folder::Zip};
use serde_json::json;
use tokio::runtime::Runtime;
use url::Url;

use crate::{
    output::{Destination, Output},
    place::{PlaceOptions, link, site_url},
};

/// Print a new administrator's link, which revokes the one before
#[derive(clap::Args)]
pub struct AdminLink {
    #[command(flatten)]
    place: PlaceOptions,
    /// The server's address, to make the link with
    #[arg(long, value_name = "URL", env = "HANDWAVE_PUBLIC_URL", value_parser = site_url, default_value = "http://127.0.0.1:8080")]
    public_url: Url,
}

impl AdminLink {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let key =
            Runtime::new()?.block_on(async { anyhow::Ok(self.place.open_used().await?.admin_key(true).await?) })?;
        let link = link(&self.public_url, &key.expect("one was asked for"));
        output.result(json!({ "admin_link": link }), &link);
        Ok(())
    }
}

/// Write every shared study of a server into one file
#[derive(clap::Args)]
pub struct Backup {
    /// The ZIP to write
    file: PathBuf,
    #[command(flatten)]
    place: PlaceOptions,
}

impl Backup {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let (runtime, name) = (Runtime::new()?, self.file.display().to_string());
        let hub = runtime.block_on(self.place.open_used())?;
        let studies = Destination::new(&self.file)?.write_with(|file| {
            let mut zip = ZipSink::new(BufWriter::with_capacity(1 << 20, file));
            let studies = runtime.block_on(hub.back_up(&mut zip))?;
            zip.finish()?.flush()?;
            Ok(studies)
        })?;
        output.result(json!({ "file": name, "studies": studies }), format_args!("{name}: {studies} studies"));
        Ok(())
    }
}

/// Add to a server whatever a backup has and it lacks, except what participants have withdrawn since
#[derive(clap::Args)]
pub struct Restore {
    /// A file that `handwave backup` wrote
    file: PathBuf,
    #[command(flatten)]
    place: PlaceOptions,
}

impl Restore {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let (runtime, name) = (Runtime::new()?, self.file.display().to_string());
        let backup = Zip::new(Box::new(std::fs::File::open(&self.file).in_file(&name)?)).in_file(&name)?;
        let hub = runtime.block_on(self.place.open())?;
        let studies = runtime.block_on(hub.restore(&backup)).context(name.clone())?;
        runtime.block_on(hub.close());
        output.result(json!({ "file": name, "studies": studies }), format_args!("{name}: restored {studies} studies"));
        Ok(())
    }
}
