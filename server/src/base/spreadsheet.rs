//! CSV as spreadsheets save it, and as it is safe to hand to one.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// Some spreadsheets split a line into cells at these, whatever the file's own separator is.
const CELL_ENDS: [char; 4] = [';', '\t', '\r', '\n'];

/// A title and notes may take the rows above the header.
const HEADER_SEARCH_ROWS: usize = 30;

/// A header and the rows beneath it that are not empty.
pub(crate) struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    /// The line of the file on which it starts, from 1.
    pub number: u64,
    /// As many as the header has.
    pub cells: Vec<String>,
}

impl Table {
    /// Finds the separator and the header: the first row with the most cells that are `wanted`.
    /// If no cell is, it is the first of the widest rows.
    pub(crate) fn read(text: &str, wanted: impl Fn(&str) -> bool) -> Result<Self, String> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows(text, separator).take(HEADER_SEARCH_ROWS).map(move |row| (separator, row))
        });
        let best = candidates.min_by_key(|(_, row)| {
            let count = |test: &dyn Fn(&str) -> bool| row.cells.iter().filter(|c| test(c)).count();
            std::cmp::Reverse((count(&wanted), count(&|cell| !cell.is_empty())))
        });
        let (separator, Row { number, cells: header }) = best.ok_or("the file is empty")?;
        let beneath = rows(text, separator).filter(|row| row.number > number);
        // A long list may repeat its header on each page.
        let rows = beneath.filter(|row| row.cells != header);
        let rows = rows.map(|row| row.fitted(header.len(), separator)).collect::<Result<_, _>>()?;
        Ok(Self { header: header.iter().map(|cell| on_one_line(cell)).collect(), rows })
    }
}

impl Row {
    /// Gives it `width` cells, each on one line.
    fn fitted(mut self, width: usize, separator: u8) -> Result<Self, String> {
        let (number, separator) = (self.number, char::from(separator));
        let is_whole_row = |line: &str| line.split(separator).count() >= width;
        if self.cells.iter().any(|cell| cell.lines().skip(1).any(is_whole_row)) {
            return Err(format!("row {number}: a quotation mark is opened and not closed"));
        }
        if self.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "row {number}: there are more cells than the header has; \
                 put quotation marks around a cell that holds {separator:?}"
            ));
        }
        self.cells.resize(width, String::new());
        Ok(Self { number, cells: self.cells.iter().map(|cell| on_one_line(cell)).collect() })
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.filter_map(|record| {
        // A record's position is that of the blank lines before it.
        let position = record.position()?;
        let blank = text.as_bytes()[position.byte() as usize..].iter().take_while(|b| **b == b'\n');
        let number = position.line() + blank.count() as u64;
        Some(Row { number, cells: record.iter().map(as_shown).collect() })
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

/// The text that a cell stands for: without padding, invisible marks, or what keeps it text.
fn as_shown(cell: &str) -> String {
    let is_invisible = |c: &char| {
        matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let cell: String = cell.nfc().filter(|c| !is_invisible(c)).collect();
    let cell = cell.trim();
    // Exports write `="007"` to keep leading zeros.
    let cell = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    let unguarded = |part| str::strip_prefix(part, '\'').filter(|rest| is_formula(rest));
    cell.split_inclusive(CELL_ENDS).map(|part| unguarded(part).unwrap_or(part)).collect()
}

fn on_one_line(cell: &str) -> String {
    cell.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Puts an apostrophe wherever a spreadsheet could see a formula begin. Every export passes each
/// cell of users' text through this.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    let guard = |part: &str| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    text.split_inclusive(CELL_ENDS).map(guard).collect()
}

fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(FORMULA_STARTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_can_become_a_formula_and_each_reads_back() {
        let cells = [
            ("ada-2", "ada-2"),
            ("007", "007"),
            ("'t Hart", "'t Hart"),
            ("=1+1", "'=1+1"),
            (" +1", "' +1"),
            ("@sum(a1)", "'@sum(a1)"),
            ("a;-1", "a;'-1"),
            ("\t=1", "\t'=1"),
        ];
        for (text, cell) in cells {
            assert_eq!(inert(text), cell);
            assert_eq!(as_shown(cell).trim(), text.trim());
        }
    }
}
