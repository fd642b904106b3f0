//! Text files as people save them.

use std::io::Read;

use unicode_normalization::UnicodeNormalization;

/// Label files and tables may be this large.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error("the text is not UTF-8; save it as UTF-8")]
    Encoding,
    #[error("the file is larger than {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("line {line}: {problem}")]
    Line { line: u64, problem: String },
    #[error("no row names a {0} column")]
    MissingColumn(&'static str),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// UTF-8, or whatever a byte order mark says.
pub fn read_text(source: impl Read) -> Result<String, TextError> {
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(TextError::TooLarge);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        _ => Err(TextError::Encoding),
    }
}

/// A finite number, written with a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok().filter(|number: &f64| number.is_finite())
}

/// What stays the same however a name is typed or stored: its letter case and its Unicode form do not count.
pub(crate) fn folded(name: &str) -> String {
    name.nfkc().flat_map(char::to_lowercase).collect()
}
