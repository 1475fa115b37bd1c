//! `admin roster` and `admin accounts`.
//!
//! The server gives a password only once. So the file of logins is checked before the import, an
//! earlier one is never written over, and logins that cannot be saved are printed.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::Client;
use crate::{
    base::text_file,
    cli::table::table,
    contest::roster::{BYTES_MAX, Columns, Imported, logins_csv, passwords_in},
    storage,
};

/// The logins of many rosters, each of the largest size.
const LOGINS_BYTES_MAX: u64 = 64 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A CSV file with a row for each person
    file: PathBuf,
    #[command(flatten)]
    columns: Columns,
    /// Where to write the logins; the passwords in an earlier such file are kept
    #[arg(long, short, value_name = "LOGINS")]
    output: PathBuf,
}

/// Returns the lines to print.
pub(super) fn import(client: &Client, args: &Args) -> anyhow::Result<String> {
    let Args { file, columns: Columns { id, name, team }, output } = args;
    let roster = text_file::read_bytes(file, BYTES_MAX)
        .with_context(|| format!("cannot read {}", file.display()))?;
    let earlier = earlier_passwords(output)?;
    let scratch = storage::scratch_file_beside(output)?;

    let query = [("id", id), ("name", name), ("team", team)];
    let query = query.map(|(key, header)| (key, header.as_deref().unwrap_or_default()));
    let Imported { mut report, mut logins } = client.upload("roster", query, &roster)?;
    for login in logins.iter_mut().filter(|login| login.password.is_none()) {
        login.password = earlier.get(&login.account).cloned();
    }

    let (csv, shown) = (logins_csv(&logins), output.display());
    match save(scratch, &csv, output) {
        Ok(None) => report.push(format!("wrote {shown}")),
        Ok(Some(kept)) => report.push(format!(
            "wrote {shown}, with the passwords of the earlier one, which is now {}",
            kept.display()
        )),
        Err(error) => {
            io::stdout().write_all(csv.as_bytes())?;
            bail!(
                "the roster is imported, but cannot write {shown} ({error}); save the lines above"
            );
        }
    }
    let blank = logins.iter().filter(|login| login.password.is_none());
    let blank: BTreeSet<_> = blank.map(|login| &login.account).collect();
    if !blank.is_empty() {
        report.push(format!(
            "older accounts whose password is left empty there: {}; \
             use the logins that you have, or `tenhertz admin reset-password ACCOUNT`",
            blank.len()
        ));
    }
    Ok(report.join("\n"))
}

fn earlier_passwords(output: &Path) -> anyhow::Result<HashMap<String, String>> {
    let shown = output.display();
    let refusal = || format!("{shown} exists and is not a file of logins; give -o another name");
    ensure!(output.is_file() || !output.exists(), refusal());
    match text_file::read(output, LOGINS_BYTES_MAX) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(HashMap::new()),
        Err(error) => bail!("cannot use {shown} for the logins: {error}"),
        Ok(file) if file.text.is_empty() => Ok(HashMap::new()),
        Ok(file) => passwords_in(&file.text).with_context(refusal),
    }
}

/// Returns the new name of the file that was at `output`, if it held anything else.
fn save(mut scratch: NamedTempFile, csv: &str, output: &Path) -> io::Result<Option<PathBuf>> {
    scratch.write_all(csv.as_bytes())?;
    scratch.as_file().sync_all()?;
    let mut kept = None;
    if fs::read(output).is_ok_and(|earlier| !earlier.is_empty() && earlier != csv.as_bytes()) {
        let mut names = (1..).map(|number| output.with_added_extension(format!("{number}.bak")));
        kept = names.find(|name| !name.exists());
    }
    if let Some(kept) = &kept {
        fs::rename(output, kept)?;
    }
    scratch.persist(output)?;
    Ok(kept)
}

#[derive(Deserialize)]
struct Accounts {
    accounts: Vec<Account>,
}

#[derive(Deserialize)]
struct Account {
    name: String,
    team: Option<String>,
    banned: bool,
    people: Vec<Person>,
}

#[derive(Deserialize)]
struct Person {
    id: String,
    name: String,
}

pub(super) fn accounts(client: &Client) -> anyhow::Result<String> {
    let row = |Account { name, team, banned, people }| {
        let people: Vec<_> = people.iter().map(|it| format!("{} ({})", it.name, it.id)).collect();
        let state = if banned { "banned" } else { "active" };
        [name, state.into(), team.unwrap_or("-".into()), people.join("; ")]
    };
    let rows = client.get::<Accounts>("accounts")?.accounts.into_iter().map(row);
    Ok(table(["ACCOUNT", "STATE", "TEAM", "PEOPLE"], rows))
}
