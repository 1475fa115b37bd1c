//! Keeps the interpreters that hosted bots run on. Each is named by the hash of its bytes.

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Connection as _};

use super::{Result, Store, connect::Location, schema};
use crate::base::now_ms;

const NEWEST: &str =
    "SELECT hash FROM runtimes WHERE language = $1 ORDER BY installed_ms DESC, hash LIMIT 1";
const DATA: &str = "SELECT data FROM runtimes WHERE hash = $1";

/// The first version of the tables that has `runtimes`.
const FIRST_SCHEMA: usize = 5;

/// A runtime, without its bytes.
#[derive(Serialize, Deserialize)]
pub(crate) struct RuntimeSummary {
    pub hash: String,
    pub language: String,
    pub installed_ms: i64,
    pub bytes: i64,
}

impl Store {
    /// Makes this the newest runtime of its language. Older ones stay, for the versions that use them.
    pub(crate) async fn add_runtime(&self, language: &str, hash: &str, data: &[u8]) -> Result<()> {
        // It is the newest even if this computer's clock is behind that of the last install.
        sqlx::query(
            "INSERT INTO runtimes (hash, language, installed_ms, data)
             SELECT $1, $2, COALESCE(MAX(installed_ms) + 1, $3), $4
                FROM runtimes WHERE language = $2 AND installed_ms >= $3
             ON CONFLICT (hash) DO UPDATE SET installed_ms = excluded.installed_ms",
        )
        .bind(hash)
        .bind(language)
        .bind(now_ms().cast_signed())
        .bind(data)
        .execute(&self.writer.for_bulk())
        .await?;
        Ok(())
    }

    /// Every runtime, newest first.
    pub(crate) async fn runtimes(&self) -> Result<Vec<RuntimeSummary>> {
        let query = sqlx::query_as(
            "SELECT hash, language, installed_ms, CAST(LENGTH(data) AS BIGINT) FROM runtimes
             ORDER BY installed_ms DESC, hash",
        );
        let summary = |(hash, language, installed_ms, bytes)| RuntimeSummary {
            hash,
            language,
            installed_ms,
            bytes,
        };
        Ok(query.fetch_all(&self.reader).await?.into_iter().map(summary).collect())
    }

    /// The hash of the runtime that new versions in this language get.
    pub(crate) async fn newest_runtime(&self, language: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar(NEWEST).bind(language).fetch_optional(&self.lookup).await?)
    }

    pub(crate) async fn runtime(&self, hash: &str) -> Result<Option<Vec<u8>>> {
        Ok(sqlx::query_scalar(DATA).bind(hash).fetch_optional(&self.reader.for_bulk()).await?)
    }
}

/// The runtime with that `hash`, or else the newest of the `language`. Unlike [`Store::open`], this
/// neither creates the database nor changes it.
pub(crate) async fn read_runtime(
    database: &str,
    language: &str,
    hash: Option<&str>,
) -> anyhow::Result<Option<Vec<u8>>> {
    let location = Location::parse(database)?;
    if location.file().is_some_and(|file| !file.exists()) {
        return Ok(None);
    }
    let mut connection = location.connect().await?;
    let found = match schema::version(&location, &mut connection).await {
        Ok(..FIRST_SCHEMA) => Ok(None),
        Ok(_) => {
            find(&mut connection, language, hash).await.map_err(|error| location.refused(error))
        }
        Err(cause) => Err(location.refused(cause)),
    };
    _ = connection.close().await;
    Ok(found?)
}

async fn find(
    connection: &mut AnyConnection,
    language: &str,
    hash: Option<&str>,
) -> Result<Option<Vec<u8>>> {
    let newest = sqlx::query_scalar(NEWEST).bind(language).fetch_optional(&mut *connection).await?;
    let Some(hash) = hash.map(String::from).or(newest) else { return Ok(None) };
    Ok(sqlx::query_scalar(DATA).bind(hash).fetch_optional(connection).await?)
}
