//! The certificate for HTTPS.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use crate::{Failure, lan_addresses};

/// PEM files. They may be the same one.
#[derive(Clone, Debug)]
pub struct Certificate {
    pub chain: PathBuf,
    pub key: PathBuf,
}

impl Certificate {
    /// A self-signed one that is made once and kept in this folder, so that each phone is only asked to trust it once.
    pub fn own(folder: &Path) -> Result<Self, Failure> {
        let file = folder.join("certificate.pem");
        if !fs::exists(&file)? {
            let names: Vec<String> =
                ["localhost".into()].into_iter().chain(lan_addresses().iter().map(ToString::to_string)).collect();
            let made = rcgen::generate_simple_self_signed(names)?;
            // Only its owner can read such a file.
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            write!(draft, "{}{}", made.cert.pem(), made.signing_key.serialize_pem())?;
            draft.as_file().sync_all()?;
            draft.persist(&file).map_err(|failed| failed.error)?;
        }
        Ok(Self { chain: file.clone(), key: file })
    }
}
