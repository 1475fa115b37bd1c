//! Copies a whole database: SQLite to a backup file, or SQLite into PostgreSQL.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use futures::{StreamExt, TryStreamExt};
use sqlx::{AnyConnection, AssertSqlSafe, Column, Connection as _, Executor, Row, any::AnyRow};
use tempfile::NamedTempFile;

use super::{
    Connection, Store, StoreError,
    connect::Location,
    error::cause,
    rows::{Cell, insert},
    schema,
};

/// What a copy carries, each table after those it refers to. Leases are left behind.
const TABLES: &[&str] = &[
    "accounts",
    "players",
    "tokens",
    "people",
    "runtimes",
    "worlds",
    "versions",
    "sources",
    "stages",
    "entrants",
    "attendance",
    "announcements",
    "matches",
    "results",
    "standings",
    "jobs",
    "job_seats",
    "reports",
    "hosted_standings",
    "ladders",
    "replays",
    "replay_chunks",
    "replays_to_rewrite",
];

/// The tables that number their own rows.
const NUMBERED: &[&str] =
    &["accounts", "players", "tokens", "stages", "announcements", "versions", "jobs"];

/// Rows held in memory at once. Replay chunks are large.
const COPY_BATCH: usize = 200;
/// The tables in which one row may be many megabytes.
const ONE_AT_A_TIME: &[&str] = &["runtimes", "worlds", "sources"];

/// Writes a consistent copy of the SQLite database at `source`, which may be in use, to `target`,
/// which must be missing or empty. The source is only read.
pub(crate) async fn backup(source: &str, target: &Path) -> anyhow::Result<()> {
    let location = existing_file(source)?;
    let mut connection = location.connect().await?;
    let outcome = async {
        let version = schema::version(&location, &mut connection).await;
        ensure!(version.map_err(|cause| location.refused(cause))? > 0, "{location} is empty");
        // An absolute path cannot be taken for a URI.
        let target = std::path::absolute(target)?;
        let target = target.to_str().context("the backup's path must be valid Unicode")?;
        let vacuum = sqlx::query("VACUUM INTO $1").bind(target).execute(&mut connection).await;
        vacuum.map(drop).map_err(|error| anyhow::anyhow!("the backup failed: {}", cause(&error)))
    }
    .await;
    _ = connection.close().await;
    outcome
}

/// An empty file that only its owner can read, in the folder of `path`. It is deleted when dropped.
pub(crate) fn scratch_file_beside(path: &Path) -> anyhow::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    NamedTempFile::with_prefix_in(".tenhertz-", folder)
        .map_err(|error| anyhow::anyhow!("cannot write in {}: {}", folder.display(), error.kind()))
}

/// Copies the SQLite database at `source` into `target`, which must hold no accounts or results.
/// It is all or nothing. Returns each table's name and number of rows.
pub(crate) async fn copy(source: &str, target: &str) -> anyhow::Result<Vec<(&'static str, usize)>> {
    existing_file(source)?;
    ensure!(Location::parse(target)?.is_postgres(), "the copy must go to a postgres:// URL");
    let (source, target) = (Store::open(source).await?, Store::open(target).await?);
    let copied = copy_all(&source, &target).await;
    source.close().await;
    target.close().await;
    copied
}

fn existing_file(source: &str) -> anyhow::Result<Location> {
    let location = Location::parse(source)?;
    match location.file() {
        Some(path) if path.is_file() => Ok(location),
        Some(_) => bail!("{location} does not exist"),
        None if location.is_postgres() => bail!("{location} is not a SQLite file; use pg_dump"),
        None => bail!("{location} is not a SQLite file"),
    }
}

async fn copy_all(source: &Store, target: &Store) -> anyhow::Result<Vec<(&'static str, usize)>> {
    // One transaction on each side: a snapshot of the source, and no half-made copy.
    // The source's is outside the pools, which would read a whole table into memory.
    let mut connection = source.location.connect().await?;
    let mut from = connection.begin().await.map_err(StoreError::from)?;
    let mut to = target.writer.for_bulk().begin().await.map_err(StoreError::from)?;
    ensure!(
        is_unused(&mut to).await?,
        "{} already holds accounts, results or runtimes; copy into a new one, before any server uses it",
        target.location
    );
    let mut counts = Vec::new();
    for table in TABLES {
        let count = copy_table(&mut from, &mut to, table).await;
        counts.push((*table, count.with_context(|| format!("cannot copy {table}"))?));
    }
    carry_on_from(source, &mut to).await?;
    to.commit().await.map_err(StoreError::from)?;
    drop(from);
    _ = connection.close().await;
    Ok(counts)
}

async fn is_unused(connection: &mut Connection) -> Result<bool, StoreError> {
    let any_row = "(SELECT 1 FROM players UNION ALL SELECT 1 FROM matches
        UNION ALL SELECT 1 FROM runtimes) LIMIT 1";
    Ok(connection.fetch_optional(any_row).await?.is_none())
}

async fn copy_table(
    from: &mut AnyConnection,
    to: &mut Connection,
    table: &str,
) -> Result<usize, StoreError> {
    let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(from);
    let batch = if ONE_AT_A_TIME.contains(&table) { 1 } else { COPY_BATCH };
    let mut batches = rows.try_chunks(batch).map_err(|error| error.1);
    let mut count = 0;
    while let Some(batch) = batches.next().await.transpose()? {
        let columns: Vec<_> = batch[0].columns().iter().map(Column::name).collect();
        let rows = batch.iter().map(cells).collect::<Result<_, _>>()?;
        insert(to, &format!("{table} ({})", columns.join(", ")), rows, "").await?;
        count += batch.len();
    }
    Ok(count)
}

fn cells(row: &AnyRow) -> Result<Vec<Cell>, sqlx::Error> {
    let cell = |index: usize| {
        (row.try_get::<Option<i64>, _>(index).map(Cell::from))
            .or_else(|_| row.try_get(index).map(Cell::Real))
            .or_else(|_| row.try_get(index).map(Cell::Text))
            .or_else(|_| row.try_get(index).map(Cell::Bytes))
    };
    (0..row.len()).map(cell).collect()
}

/// Keeps guests' tokens good, and new ids and match numbers clear of the copied ones.
async fn carry_on_from(source: &Store, target: &mut Connection) -> Result<(), StoreError> {
    sqlx::query("UPDATE tenhertz SET secret = $1, starts = starts + $2")
        .bind(hex::encode(source.secret()))
        .bind(source.instance().cast_signed())
        .execute(&mut *target)
        .await?;
    for table in NUMBERED {
        let sql =
            format!("SELECT setval(pg_get_serial_sequence('{table}', 'id'), MAX(id)) FROM {table}");
        target.execute(AssertSqlSafe(sql)).await?;
    }
    Ok(())
}
