//! Reads a roster from the bytes of a file.

use std::collections::{HashMap, HashSet};

use super::columns::{Columns, Positions};
use crate::base::{
    spreadsheet::{Row, Table},
    text_file,
};

pub(crate) const BYTES_MAX: u64 = 1 << 20;
/// Each new team's password takes a hash, and the admin's request waits for them all.
const PEOPLE_MAX: usize = 2000;
const CELL_CHARS_MAX: usize = 200;

/// How `.xlsx` and `.ods` files start, and how `.xls` files do.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

#[derive(Debug)]
pub(super) struct Roster {
    pub entries: Vec<Entry>,
    /// Which columns were read, in words.
    pub columns: String,
}

/// One person.
#[derive(Debug)]
pub(super) struct Entry {
    pub row: u64,
    pub id: String,
    pub name: String,
    /// `None` for a person who is a team alone.
    pub team: Option<String>,
}

impl Roster {
    /// An error names the row, if it has one, and the cause.
    pub(super) fn read(file: &[u8], columns: &Columns) -> Result<Self, String> {
        if file.len() as u64 > BYTES_MAX {
            return Err(format!("a roster may be at most {} KiB", BYTES_MAX / 1024));
        }
        if WORKBOOKS.iter().any(|start| file.starts_with(start)) {
            return Err("this is a workbook; save it as CSV".into());
        }
        let Table { header, rows } =
            Table::read(&text_file::decode(file).text, |cell| columns.wants(cell))?;
        let positions = columns.find(&header)?;
        match rows.len() {
            0 => return Err("there is no one beneath the header".into()),
            1..=PEOPLE_MAX => {}
            _ => return Err(format!("a file may list at most {PEOPLE_MAX} people; split it")),
        }

        let (mut entries, mut rows_by_id) = (Vec::new(), HashMap::new());
        for row in &rows {
            let fault = |cause| format!("row {}: {cause}", row.number);
            let entry = Entry::read(row, &positions).map_err(fault)?;
            if let Some(first) = rows_by_id.insert(entry.id.to_lowercase(), row.number) {
                return Err(fault(format!("the id {} is also on row {first}", entry.id)));
            }
            entries.push(entry);
        }
        drop_personal_team_names(&mut entries);
        Ok(Self { entries, columns: describe(&header, &positions) })
    }
}

impl Entry {
    fn read(row: &Row, positions: &Positions) -> Result<Self, String> {
        let cell = |position: &usize| row.cells[*position].as_str();
        let name: Vec<_> = positions.name.iter().map(cell).collect();
        let (id, name) = (cell(&positions.id), name.join(" "));
        let team = positions.team.as_ref().map(cell).filter(|team| !team.is_empty());
        if id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok() {
            return Err(format!(
                "a spreadsheet has rounded the id {id}; format the column as text"
            ));
        }
        Ok(Self {
            row: row.number,
            id: checked("id", id)?,
            name: checked("name", name.trim())?,
            team: team.map(|team| checked("team", team)).transpose()?,
        })
    }
}

fn checked(what: &str, text: &str) -> Result<String, String> {
    if text.is_empty() {
        Err(format!("the {what} is empty"))
    } else if text.chars().count() > CELL_CHARS_MAX {
        Err(format!("the {what} is longer than {CELL_CHARS_MAX} characters"))
    } else if text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) {
        Err(format!("the {what} {text:?} holds a character that is not text"))
    } else {
        Ok(text.into())
    }
}

/// Teams' names are public and people's are not. So a team that is only a person's name or id, as
/// in the files that we write, counts as none.
fn drop_personal_team_names(entries: &mut [Entry]) {
    let real_team = |entry: &Entry| {
        let team = entry.team.as_ref()?.to_lowercase();
        (team != entry.name.to_lowercase() && team != entry.id.to_lowercase()).then_some(team)
    };
    let real: HashSet<_> = entries.iter().filter_map(real_team).collect();
    for entry in entries {
        entry.team.take_if(|team| !real.contains(&team.to_lowercase()));
    }
}

fn describe(header: &[String], Positions { id, name, team }: &Positions) -> String {
    let quoted = |position: &usize| format!("\"{}\"", header[*position]);
    let name: Vec<_> = name.iter().map(quoted).collect();
    let team = team.as_ref().map_or("no column (name one with --team)".into(), quoted);
    format!("ids from {}, names from {}, teams from {team}", quoted(id), name.join(" and "))
}
