//! The lines of `monsters.txt`, `weapons.txt` and `armour.txt`: headings, and entries under them.

use super::{Problems, TextFile};

/// More than a table of ours may hold, and few enough that renaming the repeats is quick.
const ENTRIES_MAX: usize = 1_000;

/// Rogue Cloud parts fields with commas. A spreadsheet may use either of the others.
const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// A line of a name and `N` numbers.
pub(super) struct Entry<const N: usize> {
    pub line: usize,
    /// `FILE:LINE`.
    pub origin: String,
    /// The heading that it stands under, in lower case.
    pub section: String,
    pub name: String,
    pub numbers: [i32; N],
}

/// The entries of `file`, whose numbers are called `fields`.
pub(super) fn entries<const N: usize>(
    file: &TextFile,
    fields: [&str; N],
) -> Result<Vec<Entry<N>>, Problems> {
    let (mut entries, mut section) = (Vec::new(), String::new());
    for (line, text) in file.lines() {
        let separator = SEPARATORS.into_iter().find(|&it| text.contains(it)).unwrap_or(',');
        let cells = cells(text, separator);
        // A spreadsheet saves an empty row as its separators, and may begin with a line like `sep=,`.
        let Some((first, last)) = cells.first().zip(cells.last()) else { continue };
        if first.starts_with('#')
            || first.starts_with("//")
            || text.len() == 5 && first.starts_with("sep=")
        {
            continue;
        } else if last.ends_with(':') {
            section = cells.join(",").trim_end_matches(':').trim().to_lowercase();
            continue;
        }
        match numbers(&cells[1..], fields) {
            Ok(_) if entries.len() == ENTRIES_MAX => {
                return Err(file.fault(line, "this file has too many entries"));
            }
            Ok(numbers) => {
                let (origin, section) = (format!("{}:{line}", file.name), section.clone());
                entries.push(Entry { line, origin, section, name: first.clone(), numbers });
            }
            Err(_) if text.contains(',') && cells.iter().all(|it| whole_number(it).is_none()) => {
                let cause = "this line has no numbers; begin a title or a header with `#`";
                return Err(file.fault(line, cause));
            }
            Err(cause) if text.contains(',') => return Err(file.fault(line, cause)),
            // Rogue Cloud allows any text that has no comma.
            Err(cause) => file.warn(line, format_args!("this line is ignored: {cause}")),
        }
    }
    if entries.is_empty() {
        return Err(file.fault(1, "there is no entry; an entry's fields are parted by commas"));
    }
    file.check_names(entries.iter().map(|entry| entry.name.as_str()))?;
    Ok(entries)
}

/// The fields of a line, without the quotes and the empty last cells that a spreadsheet adds.
fn cells(line: &str, separator: char) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).delimiter(separator as u8).trim(csv::Trim::All);
    // A quote that is never closed is part of a name.
    reader.quoting(line.matches('"').count().is_multiple_of(2)).buffer_capacity(line.len());
    let record = reader.from_reader(line.as_bytes()).into_records().flatten().next();
    let mut cells: Vec<_> = record.iter().flatten().map(String::from).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

fn numbers<const N: usize>(cells: &[String], fields: [&str; N]) -> Result<[i32; N], String> {
    if cells.len() != N {
        let (found, fields) = (cells.len() + 1, fields.join(", "));
        return Err(format!("expected {} fields (name, {fields}), not {found}", N + 1));
    }
    let mut numbers = [0; N];
    for ((number, cell), field) in numbers.iter_mut().zip(cells).zip(fields) {
        *number = whole_number(cell)
            .ok_or_else(|| format!("{field} must be a whole number, not {cell:.40?}"))?;
    }
    Ok(numbers)
}

/// `10.0` and `10.00` are 10, but `10.000` may be ten thousand.
fn whole_number(cell: &str) -> Option<i32> {
    cell.strip_suffix(".0").or(cell.strip_suffix(".00")).unwrap_or(cell).parse().ok()
}
