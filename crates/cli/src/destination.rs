//! Where a command writes. A file appears whole or not at all, and never over an input or a file of another kind.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use handwave_formats::{
    audacity, dataset, export,
    folder::{Disk, Folder, Zip},
    handwriting,
    text::read_text,
};
use handwave_study::{Known, api::Format};

use crate::draft::Draft;

/// What is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Model,
    Report,
    /// A table or a figure of a report.
    ReportPart,
    Backup,
    /// As a ZIP.
    Export(Format),
    /// The label file of a format, without audio.
    Labels(Format),
    LabelingConfig,
    Handwriting,
}

impl Content {
    fn name(self) -> String {
        match self {
            Self::Model => "a Handwave model".into(),
            Self::Report | Self::ReportPart => "a Handwave report".into(),
            Self::Backup => "a backup".into(),
            Self::Export(format) => format!("an export as {}", format.name()),
            Self::Labels(format) => format!("a label file of the format {}", format.name()),
            Self::LabelingConfig => "a labeling config".into(),
            Self::Handwriting => "handwriting".into(),
        }
    }

    /// Whether a data set can hold it, so that one in an input's folder is an input too.
    fn is_data(self) -> bool {
        matches!(self, Self::Export(_) | Self::Labels(_) | Self::Handwriting)
    }

    fn is_in(self, path: &Path) -> anyhow::Result<bool> {
        let mut start = Vec::new();
        File::open(path)?.take(1 << 16).read_to_end(&mut start)?;
        let start = String::from_utf8_lossy(&start);
        let zip = || File::open(path).ok().and_then(|file| Zip::new(Box::new(file)).ok());
        Ok(match self {
            Self::Model => start.contains(r#""__metadata__":{"handwave":"#),
            Self::Report => start.contains(&format!("<title>{}", handwave_report::TITLE)),
            Self::ReportPart => start.starts_with("<svg") || start.starts_with("recipe,"),
            Self::Backup => zip().is_some_and(|zip| zip.open(handwave_server::BACKUP_MANIFEST).is_ok()),
            Self::Export(format) => zip().is_some_and(|zip| export::format_of(&zip) == Some(format)),
            Self::Labels(Format::Audacity) => read_text(File::open(path)?).is_ok_and(|it| audacity::parse(&it).is_ok()),
            Self::Labels(Format::EdgeImpulse) => start.contains(r#""files""#),
            Self::Labels(_) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                let alone = Disk::only(path.parent().unwrap_or(Path::new("")), vec![name]);
                let listing = dataset::list_with(&alone, &|name, _| Some(name.into()), &Known::default());
                listing.problems.is_empty() && dataset::writings(&alone).is_empty()
            }
            Self::LabelingConfig => start.starts_with("<View>"),
            Self::Handwriting => handwriting::read(File::open(path)?).is_ok(),
        })
    }
}

pub struct Destination<'a> {
    path: &'a Path,
    content: Content,
}

impl<'a> Destination<'a> {
    /// Call it before the work, so that a bad path fails at once.
    pub fn new(path: &'a Path, content: Content, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        let check = || {
            ensure!(!path.is_dir(), "this is a folder; name a file to write");
            if path.metadata().is_ok_and(|old| old.len() > 0) {
                check_replaceable(path, content, inputs)?;
            }
            anyhow::Ok(Draft::beside(path)?.file(false)?)
        };
        check().with_context(|| path.display().to_string())?;
        Ok(Self { path, content })
    }

    pub fn write(self, bytes: &[u8]) -> anyhow::Result<()> {
        self.write_with(|file| Ok(file.write_all(bytes)?))
    }

    pub fn write_with<T>(self, fill: impl FnOnce(&mut File) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let (draft, filled) = self.draft(fill)?;
        draft.publish(self.path).with_context(|| self.path.display().to_string())?;
        Ok(filled)
    }

    /// Writes it, and leaves it to the caller to put in place.
    pub fn draft<T>(&self, fill: impl FnOnce(&mut File) -> anyhow::Result<T>) -> anyhow::Result<(Draft, T)> {
        let write = || {
            let draft = Draft::beside(self.path)?;
            let mut file = draft.file(self.content == Content::Backup)?;
            let filled = fill(&mut file)?;
            file.sync_all()?;
            anyhow::Ok((draft, filled))
        };
        write().with_context(|| self.path.display().to_string())
    }
}

fn check_replaceable(path: &Path, content: Content, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let real = fs::canonicalize(path)?;
    let is_it = |input: PathBuf| real == input || (content.is_data() && real.starts_with(input));
    let has_its_ending = |input: &PathBuf| {
        input.extension().zip(path.extension()).is_some_and(|(theirs, own)| theirs.eq_ignore_ascii_case(own))
    };
    let obstacle = if inputs.iter().filter_map(|input| fs::canonicalize(input).ok()).any(is_it) {
        bail!("this is an input too; name a new file")
    } else if !content.is_in(path)? {
        format!("it is not {}", content.name())
    } else if content == Content::Export(Format::Study) {
        "it may be a study's only copy".into()
    } else if content.is_data() && inputs.iter().any(has_its_ending) {
        "it may be a second input, as a pattern like *.txt gives".into()
    } else {
        return Ok(());
    };
    bail!("this file exists, and {obstacle}; name a new one, or delete it first")
}
