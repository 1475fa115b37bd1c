//! Lines up rows of text for a terminal.

use unicode_width::UnicodeWidthStr;

pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = std::iter::once(header.map(String::from)).chain(rows);
    align(&rows.map(Vec::from).collect::<Vec<_>>(), &[])
}

/// The columns are as wide as their widest cell, in any script. Those listed in `right` are aligned
/// on the right.
pub(super) fn align(rows: &[Vec<String>], right: &[usize]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).fold(0, usize::max);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let padded = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if right.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
    };
    let line = |row: &Vec<String>| {
        row.iter().enumerate().map(padded).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
