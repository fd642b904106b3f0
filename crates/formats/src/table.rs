//! CSV tables, in and out.

use crate::text::{TextError, number};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// A table whose columns are known by name, in any letter case and order.
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Row>,
}

pub struct Row {
    pub line: u64,
    cells: Vec<String>,
}

pub(crate) fn column_name(cell: &str) -> String {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    /// The header is the first row that names the column `key`, and it shows the separator.
    /// Titles above it, empty rows and repeats of the header are passed over.
    pub fn parse(text: &str, key: &'static str) -> Result<Self, TextError> {
        let reader = |text, separator| {
            csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
        };
        let names = |record: &csv::StringRecord| record.iter().map(column_name).collect::<Vec<_>>();
        let (mut start, mut skipped) = (0, 0);
        let (separator, columns) = loop {
            let line = text[start..]
                .split_inclusive('\n')
                .next()
                .filter(|_| skipped < 100)
                .ok_or(TextError::MissingColumn(key))?;
            let split =
                |separator| Some((separator, names(&reader(line.as_bytes(), separator).records().next()?.ok()?)));
            let headers =
                SEPARATORS.into_iter().filter_map(split).filter(|(_, names)| names.contains(&column_name(key)));
            match headers.rev().max_by_key(|(_, names)| names.len()) {
                Some(found) => break found,
                None => (start, skipped) = (start + line.len(), skipped + 1),
            }
        };

        let mut rows = Vec::new();
        for record in reader(&text.as_bytes()[start..], separator).records().flatten() {
            let line = skipped + record.position().map_or(0, csv::Position::line);
            let cells: Vec<String> = record.iter().map(|cell| from_cell(cell.trim()).to_owned()).collect();
            if cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
                let problem = format!(
                    "it has {} values where the header has {}; put text that holds a separator in quotes",
                    cells.len(),
                    columns.len()
                );
                return Err(TextError::Line { line, problem });
            }
            if cells.iter().any(|cell| !cell.is_empty()) && names(&record) != columns {
                rows.push(Row { line, cells });
            }
        }
        Ok(Self { columns, rows })
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The first of these columns that the table has.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| {
            let name = column_name(name);
            self.columns.iter().position(|column| *column == name)
        })
    }
}

impl Row {
    /// Empty where there is no such column.
    pub fn text(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    /// `None` for an empty cell.
    pub fn number(&self, column: Option<usize>) -> Result<Option<f64>, TextError> {
        match self.text(column) {
            "" => Ok(None),
            text => number(text).map(Some).ok_or_else(|| self.error(format!("{text:?} is not a number"))),
        }
    }

    pub fn error(&self, problem: String) -> TextError {
        TextError::Line { line: self.line, problem }
    }
}

/// Whether a spreadsheet would run this as a formula, after dropping any apostrophes before it.
pub(crate) fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && bare.parse::<f64>().is_err()
}

fn from_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell)
}

/// Writes a CSV file. Text that a spreadsheet would run gets an apostrophe before it, which [`Table`] takes off again.
pub struct CsvWriter(csv::Writer<Vec<u8>>);

impl CsvWriter {
    pub fn new(header: &[&str]) -> Self {
        let mut writer = Self(csv::Writer::from_writer(Vec::new()));
        writer.row(header);
        writer
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) {
        let cell = |text: &str| if is_formula(text) { format!("'{text}") } else { text.to_owned() };
        self.0.write_record(cells.into_iter().map(|text| cell(text.as_ref()))).expect("rows are as long as the header");
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().expect("writing to memory does not fail")
    }
}

pub fn write_csv(header: &[&str], rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Vec<u8> {
    let mut writer = CsvWriter::new(header);
    rows.into_iter().for_each(|row| writer.row(row));
    writer.finish()
}
