//! The commands that look after a server's data. All of them work while it runs.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use handwave_formats::{InFile, export::ZipSink, folder::Zip};
use handwave_server::{Purpose, Transferred};
use serde_json::json;
use tokio::runtime::Runtime;
use url::Url;

use crate::{
    destination::{Content, Destination},
    output::Output,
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
        let destination = Destination::new(&self.file, Content::Backup, &[])?;
        let hub = runtime.block_on(self.place.open_used())?;
        runtime.block_on(hub.check_storage(Purpose::Using))?;
        let (draft, done) = destination.draft(|file| {
            let mut zip = ZipSink::new(BufWriter::with_capacity(1 << 20, file));
            let done = runtime.block_on(hub.back_up(&mut zip))?;
            zip.finish()?.flush()?;
            Ok(done)
        })?;
        let mut file = self.file.clone();
        if !done.damaged.is_empty() && file.exists() {
            file = file.with_extension("incomplete.zip");
            Destination::new(&file, Content::Backup, &[])?;
            output.note(format_args!("{name} stays as it was, since it may hold what is left out now"));
        }
        draft.publish(&file).in_file(file.display())?;
        tell(&file, "", &done, output);
        Ok(())
    }
}

fn tell(file: &Path, did: &str, Transferred { studies, damaged, notes }: &Transferred, output: &Output) {
    let name = file.display().to_string();
    notes.iter().for_each(|note| output.note(note));
    damaged.iter().for_each(|recording| output.fail(format_args!("left out a recording: {recording}")));
    let json = json!({ "file": name, "studies": studies, "left_out": damaged.len() });
    output.result(json, format_args!("{name}: {did}{studies} studies"));
}

/// Add to a server whatever a backup has and it lacks, except what has been withdrawn, revoked or deleted since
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
        runtime.block_on(hub.check_storage(Purpose::Restoring))?;
        let done = runtime.block_on(hub.restore(&backup)).context(name)?;
        runtime.block_on(hub.close());
        tell(&self.file, "restored ", &done, output);
        Ok(())
    }
}
