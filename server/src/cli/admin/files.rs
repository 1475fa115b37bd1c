//! The admin commands that write a file or a database: `export`, `backup` and `copy`.

use std::{
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, ensure};

use super::Client;
use crate::storage;

/// Where a backup comes from.
pub(super) enum Source {
    Server(Client),
    File(String),
}

/// Writes to `output`, which is replaced only once the whole has come, or else to standard output.
pub(super) fn export(mut results: impl Read, output: Option<&Path>) -> anyhow::Result<()> {
    let Some(output) = output else {
        io::copy(&mut results, &mut io::stdout().lock())?;
        return Ok(());
    };
    let mut file = storage::scratch_file_beside(output)?;
    io::copy(&mut results, &mut file).context("the export broke off")?;
    file.persist(output).map_err(|error| error.error).with_context(|| cannot_write(output))?;
    Ok(())
}

/// `target` appears only once it is whole and on the disk.
pub(super) fn backup(source: Source, target: &Path) -> anyhow::Result<()> {
    // It might be the only good backup, or the live database itself.
    ensure!(!target.exists(), "{} exists; a backup never replaces a file", target.display());
    let mut file = storage::scratch_file_beside(target)?;
    match source {
        Source::File(database) => block_on(storage::backup(&database, file.path()))?,
        Source::Server(client) => {
            io::copy(&mut client.download("backup", [])?, &mut file)
                .context("the backup broke off")?;
        }
    }
    let mut magic = Vec::new();
    file.reopen()?.take(16).read_to_end(&mut magic)?;
    ensure!(magic == b"SQLite format 3\0", "what came is not a database; check --url");
    file.as_file().sync_all().with_context(|| cannot_write(target))?;
    let file = file.persist_noclobber(target).map_err(|error| error.error);
    let bytes = file.with_context(|| cannot_write(target))?.metadata()?.len();
    Ok(writeln!(io::stdout(), "wrote {} ({bytes} bytes)", target.display())?)
}

pub(super) fn copy(from: &str, to: &str) -> anyhow::Result<()> {
    for (table, rows) in block_on(storage::copy(from, to))? {
        writeln!(io::stdout(), "{rows:>10}  {table}")?;
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
