//! What the log is made of.

use std::{
    fmt,
    io::{self, Read},
    ops::Range,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Label;

/// Names an event, a clip, a class or a person. It is random, so that no two writers need to agree on it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(String);

/// The SHA-256 of a recording's bytes, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hash(String);

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Id {
    pub fn from_random(bytes: [u8; 12]) -> Self {
        Self(hex(&bytes))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Hash {
    pub fn of(mut bytes: impl Read) -> io::Result<Self> {
        let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
        loop {
            match bytes.read(&mut buffer)? {
                0 => return Ok(Self(hex(&hash.finalize()))),
                count => hash.update(&buffer[..count]),
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Microphone,
    Simulated,
    /// An imported file, with the name that it came with.
    File(String),
}

/// The facts of a stored audio file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub hash: Hash,
    pub origin: Origin,
    pub sample_rate_hz: u32,
    /// The samples in one channel.
    pub frames: u64,
    /// The channel to listen to.
    pub channel: usize,
    /// `None` for taps and scratches.
    pub carrier_hz: Option<f64>,
    /// Whether the microphone clipped. For sonar this is noted before the filter that would hide it.
    pub clipped: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: Id,
    pub author: Id,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Change {
    RecordingAdded {
        recording: Recording,
    },
    /// `span` is in samples. `participant` is empty where nobody knows who made it.
    ClipAdded {
        clip: Id,
        recording: Hash,
        span: Range<u64>,
        participant: String,
    },
    ClipRemoved {
        clip: Id,
    },
    ClassAdded {
        class: Id,
        name: Label,
    },
    /// Sets or clears the label in the author's own layer.
    LabelSet {
        clip: Id,
        class: Option<Id>,
    },
}
