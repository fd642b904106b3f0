//! Handwriting files: FMKit's four layouts and plain trajectories, as CSV or `.npy`.

use std::{
    fmt::{Display, Write},
    io::Read,
};

use handwave_motion::{MotionError, Raw};
use handwave_signal::{
    Kind,
    clip::{Clip, ClipError},
};
use handwave_study::{Hash, Origin, Recording};
use npyz::{NpyFile, Order, WriterBuilder};

use crate::{
    Cause,
    names::{has_ending, split, without_ending},
    table::{Table, column_name},
    text::{TextError, number, read_text},
};

/// A minute of a Leap Motion as text is a tenth of this.
pub const MAX_BYTES: u64 = 64 << 20;
const NPY_MAGIC: &[u8] = b"\x93NUMPY";
const PLAIN: [&str; 4] = ["t_ms", "x", "y", "z"];
/// In FMKit's second naming scheme, so many numbers in a row are one person or one sitting.
const REPETITIONS: u32 = 5;

pub fn is_handwriting(name: &str) -> bool {
    has_ending(name, "npy") || has_ending(name, "csv")
}

/// What `user_content_seq` says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named {
    pub user: String,
    pub content: String,
    pub seq: u32,
}

impl Named {
    pub fn of(file: &str) -> Option<Self> {
        let (user, rest) = without_ending(split(file).1).split_once('_')?;
        let (content, seq) = rest.rsplit_once('_')?;
        Some(Self { user: user.into(), content: content.into(), seq: seq.parse().ok()? })
    }

    /// A writer who is only called `user`, `spoof` or `collision` is another person every five numbers.
    pub fn participant(&self) -> String {
        match ["user", "spoof", "collision"].iter().find(|role| role.eq_ignore_ascii_case(&self.user)) {
            Some(role) => format!("{role}-{}", self.sitting()),
            None => self.user.clone(),
        }
    }

    pub fn sitting(&self) -> String {
        (self.seq / REPETITIONS + 1).to_string()
    }
}

pub fn bytes_of(source: impl Read) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(Cause::Other(format!("a handwriting file may have {} MB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}

pub fn read(source: impl Read) -> Result<Raw, Cause> {
    let bytes = bytes_of(source)?;
    let (columns, values) = if bytes.starts_with(NPY_MAGIC) { array(&bytes)? } else { rows(&read_text(&bytes[..])?)? };
    Ok(Raw::new(columns, values)?)
}

pub fn read_clip(source: impl Read, wanted: Option<Kind>) -> Result<Clip, Cause> {
    match wanted.filter(|&wanted| wanted != Kind::Handwriting) {
        Some(wanted) => Err(ClipError::OtherKind { found: "no audio file", wanted }.into()),
        None => Ok(read(source)?.signal(false)?.into_clip()),
    }
}

fn array(bytes: &[u8]) -> Result<(usize, Vec<f64>), Cause> {
    let file = NpyFile::new(bytes)?;
    let (&[rows, columns], order) = (file.shape(), file.order()) else {
        return Err(Cause::Other(format!(
            "the array has the shape {:?}, where rows and columns are needed",
            file.shape()
        )));
    };
    if rows.saturating_mul(columns) > bytes.len() as u64 {
        return Err(Cause::Other("the file ends before its array does".into()));
    }
    let values: Vec<f64> = match file.try_data::<f32>().map_err(NpyFile::try_data::<f64>) {
        Ok(singles) => singles.map(|value| value.map(f64::from)).collect::<Result<_, _>>()?,
        Err(Ok(doubles)) => doubles.collect::<Result<_, _>>()?,
        Err(Err(file)) => {
            return Err(Cause::Other(format!("the array holds {}, where floats are needed", file.dtype().descr())));
        }
    };
    let (rows, columns) = (rows as usize, columns as usize);
    let by_rows = |at: usize| values[at % columns * rows + at / columns];
    Ok((columns, if order == Order::Fortran { (0..values.len()).map(by_rows).collect() } else { values }))
}

/// An empty cell and NaN both mean that tracking was lost.
fn value(cell: &str) -> Option<f64> {
    let cell = cell.trim_matches([' ', '"']);
    number(cell).or((cell.is_empty() || cell.eq_ignore_ascii_case("nan")).then_some(f64::NAN))
}

fn rows(text: &str) -> Result<(usize, Vec<f64>), TextError> {
    let not_a_number = |cell: &str| format!("{:?} is not a number", cell.trim());
    let is_header =
        |line: &str| line.split([',', ';', '\t', '|']).any(|cell| column_name(cell) == column_name(PLAIN[0]));
    if text.lines().take(100).take_while(|line| cells(line).is_none()).any(is_header) {
        let table = Table::parse(text, PLAIN[0])?;
        let columns: Vec<usize> = PLAIN.iter().map_while(|name| table.column(&[name])).collect();
        if let Some(missing) = PLAIN[..3].get(columns.len()) {
            return Err(TextError::MissingColumn(missing));
        }
        let cells =
            table.rows().iter().flat_map(|row| columns.iter().map(move |&column| (row, row.text(Some(column)))));
        let values = cells.map(|(row, cell)| value(cell).ok_or_else(|| row.error(not_a_number(cell))));
        return Ok((columns.len(), values.collect::<Result<_, _>>()?));
    }

    let lines =
        (1..).zip(text.lines()).filter(|(_, line)| line.contains(char::is_alphanumeric) && !line.starts_with('#'));
    let mut lines = lines.skip_while(|(_, line)| cells(line).is_none()).peekable();
    let (separator, columns) =
        lines.peek().and_then(|(_, line)| cells(line)).ok_or(TextError::MissingColumn(PLAIN[0]))?;
    let mut values = Vec::new();
    for (line, text) in lines {
        let (before, fail) = (values.len(), |problem| TextError::Line { line, problem });
        for cell in parts(text, separator) {
            values.push(value(cell).ok_or_else(|| fail(not_a_number(cell)))?);
        }
        // A spreadsheet may end each row with empty cells.
        while values.len() > before + columns && values.last().is_some_and(|value| value.is_nan()) {
            values.pop();
        }
        if values.len() != before + columns {
            return Err(fail(format!("it has {} values, where the first row has {columns}", values.len() - before)));
        }
    }
    Ok((columns, values))
}

/// A separator within quotes is a decimal comma.
fn parts(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let splits = move |letter: char| {
        is_quoted ^= letter == '"';
        letter == separator && !is_quoted
    };
    line.trim_matches(' ').split(splits).filter(move |cell| separator != ' ' || !cell.is_empty())
}

/// The separator of a row of numbers, and how many it has.
fn cells(line: &str) -> Option<(char, usize)> {
    let count = |separator: char| {
        let cells: Vec<&str> = parts(line, separator).collect();
        let len = cells.iter().rposition(|cell| !cell.trim().is_empty())? + 1;
        // One bad cell among numbers makes a bad row, and not a title to pass over.
        let bad = cells.iter().filter(|cell| value(cell).is_none()).count();
        let numbers = cells.iter().filter(|cell| number(cell.trim_matches([' ', '"'])).is_some()).count();
        (numbers > 1 && bad <= usize::from(separator != ' ')).then_some((separator, len))
    };
    ['\t', ';', '|', ',', ' '].into_iter().find_map(count)
}

/// FMKit's layouts have no header, and a plain trajectory has one.
pub fn write_csv(columns: usize, values: &[impl Display]) -> Vec<u8> {
    let (mut text, separator) =
        PLAIN.get(..columns).map_or((String::new(), ", "), |names| (names.join(",") + "\n", ","));
    for (at, value) in (1..).zip(values) {
        write!(text, "{value}{}", if at % columns == 0 { "\n" } else { separator }).expect("a string takes any text");
    }
    text.into()
}

pub fn write_npy(shape: &[u64], values: impl IntoIterator<Item = f32>) -> Result<Vec<u8>, Cause> {
    // The library's own writer takes one value at a time, which is five times slower.
    let header = npyz::WriteOptions::new_header_only().dtype(npyz::DType::Plain("<f4".parse().expect("it is a type")));
    let mut bytes = header.shape(shape).writer(Vec::new()).write_header_only()?;
    bytes.extend(values.into_iter().flat_map(f32::to_le_bytes));
    Ok(bytes)
}

/// The facts of these rows, which these bytes hold. Its samples are milliseconds.
pub fn recording(raw: &Raw, bytes: &[u8], origin: Origin) -> Result<Recording, MotionError> {
    let frames = (1000.0 * raw.signal(false)?.secs()).round().max(1.0) as u64;
    let (hash, sample_rate_hz) = (Hash::of_bytes(bytes), Recording::HANDWRITING_RATE_HZ);
    Ok(Recording { hash, origin, sample_rate_hz, frames, channel: 0, carrier_hz: None, clipped: false })
}

/// A take that was just written, as a file with its facts.
pub fn keep(raw: &Raw) -> Result<(Recording, Vec<u8>), MotionError> {
    let raw = Raw::new(raw.columns, raw.values.iter().map(|value| (value * 1e4).round() / 1e4).collect())?;
    let bytes = write_csv(raw.columns, &raw.values);
    Ok((recording(&raw, &bytes, Origin::Written)?, bytes))
}

/// Reads only what [`keep`] writes, which spares the participant's page the readers for everything else.
pub fn read_kept(bytes: &[u8]) -> Option<Raw> {
    let rows =
        || std::str::from_utf8(bytes).into_iter().flat_map(str::lines).filter(|line| !line.starts_with(PLAIN[0]));
    let values = rows().flat_map(|row| row.split(',')).map(|cell| serde_json::from_str(cell).ok());
    Raw::new(rows().next()?.split(',').count(), values.collect::<Option<_>>()?).ok()
}
