//! The file of logins that the admin hands out: a row for each person.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    base::spreadsheet::{Table, inert},
    storage::Person,
};

const HEADER: [&str; 5] = ["id", "name", "team", "account", "password"];

/// It has no `Debug`, so that the password cannot reach a log.
#[derive(Serialize, Deserialize)]
pub(crate) struct Login {
    pub id: String,
    pub name: String,
    pub team: String,
    pub account: String,
    /// The server keeps only a hash, so it can give a password once.
    pub password: Option<String>,
}

impl Login {
    pub(super) fn new(person: &Person, passwords: &HashMap<String, String>) -> Self {
        Self {
            id: person.id.clone(),
            name: person.name.clone(),
            team: person.team_or_name().into(),
            account: person.account_name.clone(),
            password: passwords.get(&person.account_name).cloned(),
        }
    }
}

pub(crate) fn logins_csv(logins: &[Login]) -> String {
    let rows = logins.iter().map(|Login { id, name, team, account, password }| {
        [id, name, team, account, password.as_deref().unwrap_or_default()]
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in std::iter::once(HEADER).chain(rows) {
        writer.write_record(row.map(|cell| inert(cell).into_owned())).expect("it writes to memory");
    }
    String::from_utf8(writer.into_inner().expect("it writes to memory")).expect("it wrote text")
}

/// Each account's password in an earlier file of logins. `None` if `text` is not such a file.
pub(crate) fn passwords_in(text: &str) -> Option<HashMap<String, String>> {
    let Table { header, rows } = Table::read(text, |cell| HEADER.contains(&cell)).ok()?;
    let column = |name| header.iter().position(|cell| cell == name);
    let (account, password) = (column("account")?, column("password")?);
    let pairs = rows.iter().map(|row| (row.cells[account].clone(), row.cells[password].clone()));
    Some(pairs.filter(|(_, password)| !password.is_empty()).collect())
}
