//! Where the database is, and how connections to it are set up.

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::{AnyConnection, ConnectOptions, Executor, any::AnyConnectOptions};

use super::{
    OpenError,
    error::{NO_ANSWER, cause},
    postgres_url,
};
use crate::base::random_bytes;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// `FULL` syncs the log at each commit, so that a stored result survives a power cut. macOS needs
/// `fullfsync` for a sync to reach the disk.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 67108864";

/// A connection that is frozen or cut off inside a transaction must not hold its locks for long,
/// and a statement that we have given up on must end too.
const POSTGRES_SETTINGS: &str = "SET lock_timeout = '10s'; SET statement_timeout = '120s';
    SET idle_in_transaction_session_timeout = '15s'";

enum Kind {
    File(PathBuf),
    Memory,
    /// The host and database, where they can be shown without the password.
    Postgres(String),
}

/// A parsed `--database`. It has no `Debug`, and its `Display` leaves out the password.
pub(super) struct Location {
    kind: Kind,
    options: AnyConnectOptions,
}

impl Location {
    pub(super) fn parse(text: &str) -> Result<Self, OpenError> {
        sqlx::any::install_default_drivers();
        let text = text.trim();
        let (kind, url) = match text.split_once("://") {
            Some((scheme, rest)) if is_postgres(scheme) => {
                (Kind::Postgres(without_secrets(rest).to_owned()), text.to_owned())
            }
            None if text == ":memory:" => {
                let name = hex::encode(random_bytes::<8>());
                (Kind::Memory, format!("sqlite:file:{name}?mode=memory"))
            }
            None if !text.is_empty() && !is_meant_for_postgres(text) => {
                (Kind::File(text.into()), file_url(text))
            }
            _ => return Err(OpenError("--database must be a path or a postgres:// URL".into())),
        };
        let mut options = url.parse::<AnyConnectOptions>().map_err(|error| {
            OpenError(format!(
                "bad database URL ({error}); write / ? # in a password as %2F %3F %23"
            ))
        })?;
        if matches!(kind, Kind::Postgres(_)) {
            postgres_url::follow_libpq(&mut options, |name| std::env::var(name).ok())?;
        }
        Ok(Self { kind, options: options.disable_statement_logging() })
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.kind, Kind::Postgres(_))
    }

    pub(super) fn is_memory(&self) -> bool {
        matches!(self.kind, Kind::Memory)
    }

    pub(super) fn file(&self) -> Option<&Path> {
        if let Kind::File(path) = &self.kind { Some(path) } else { None }
    }

    /// Makes a missing SQLite file, which only its owner can read, since it will hold people's
    /// names. SQLite gives its side files the same permissions. If this fails, connecting says why.
    pub(super) fn create_privately(&self) {
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        _ = self.file().map(|path| options.write(true).create_new(true).open(path));
    }

    /// SQLite must take its write lock at once: it cannot wait for one after a read.
    pub(super) fn begin_writing(&self) -> &'static str {
        if self.is_postgres() { "BEGIN ISOLATION LEVEL READ COMMITTED" } else { "BEGIN IMMEDIATE" }
    }

    /// One connection outside the pools.
    pub(super) async fn connect(&self) -> Result<AnyConnection, OpenError> {
        match tokio::time::timeout(CONNECT_TIMEOUT, self.options.connect()).await {
            Ok(connection) => connection.map_err(|error| self.refused(self.explain(&error))),
            Err(_) => Err(self.refused(NO_ANSWER)),
        }
    }

    /// SQLite gives one reason for every file that it cannot open.
    fn explain(&self, error: &sqlx::Error) -> String {
        let Some(path) = self.file() else { return cause(error) };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if path.is_dir() {
            "it is a folder; name a file in it".into()
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            "its folder does not exist".into()
        } else {
            format!("{}; check that the file and its folder are writable", cause(error))
        }
    }

    pub(super) fn refused(&self, cause: impl fmt::Display) -> OpenError {
        OpenError(format!("cannot use {self}: {}", postgres_url::with_remedy(cause.to_string())))
    }

    pub(super) async fn connect_for_pool(&self) -> Result<AnyConnection, sqlx::Error> {
        let settings = if self.is_postgres() { POSTGRES_SETTINGS } else { SQLITE_SETTINGS };
        let mut connection = self.options.connect().await?;
        connection.execute(settings).await?;
        Ok(connection)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::File(path) => write!(f, "the database {}", path.display()),
            Kind::Memory => f.write_str("the in-memory database"),
            Kind::Postgres(host) if host.is_empty() => f.write_str("the PostgreSQL database"),
            Kind::Postgres(host) => write!(f, "the PostgreSQL database at {host}"),
        }
    }
}

/// The file that a `--database` names, if it names one.
pub(crate) fn sqlite_file(database: &str) -> Option<PathBuf> {
    Some(Location::parse(database).ok()?.file()?.into())
}

/// How errors and logs would name a `--database`, or why it is refused. It is for fuzzing.
pub fn describe(database: &str) -> String {
    Location::parse(database).map_or_else(|error| error.to_string(), |place| place.to_string())
}

fn is_postgres(scheme: &str) -> bool {
    ["postgres", "postgresql"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
}

/// A mistyped URL or a libpq connection string must not become a file named after its password.
fn is_meant_for_postgres(text: &str) -> bool {
    text.contains("password=")
        || text.split_once(':').is_some_and(|(scheme, _)| is_postgres(scheme))
}

/// What lies between a URL's user and its query, since either may hold the password.
fn without_secrets(url: &str) -> &str {
    let start = url.rfind('@').map_or(0, |at| at + 1);
    let end = url.find('?').unwrap_or(url.len());
    url.get(start..end).unwrap_or("")
}

fn file_url(path: &str) -> String {
    // SQLite would read a name that starts with `file:` as a URI.
    let prefix = if path.starts_with("file:") { ".%2F" } else { "" };
    format!("sqlite:{prefix}{}?mode=rwc", utf8_percent_encode(path, NON_ALPHANUMERIC))
}
