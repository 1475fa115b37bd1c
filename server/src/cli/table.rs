//! Lines up rows of text for a terminal.

use unicode_width::UnicodeWidthStr;

/// The columns are as wide as their widest cell, in any script.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> = std::iter::once(header.map(String::from)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].width()).fold(0, usize::max)
    });
    let line = |row: &[String; N]| {
        let padded =
            |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width - cell.width());
        row.iter().zip(widths).map(padded).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
