//! `tenhertz runtimes`.

use std::{
    io::{self, Write},
    path::PathBuf,
    time::Instant,
};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;

use super::table::table;
use crate::{
    bots::sandbox::{self, Language, runtimes},
    config::{Config, Settings},
    storage::{self, RuntimeSummary, Store},
};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    database: Database,

    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Parser)]
struct Database {
    /// A SQLite file, or a postgres:// URL [default: as in tenhertz.toml, or tenhertz.db]
    #[arg(long, global = true, env = "TENHERTZ_DATABASE", hide_env_values = true)]
    database: Option<String>,

    /// The server's settings file [default: tenhertz.toml, if it exists]
    #[arg(long, global = true, env = "TENHERTZ_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make runtimes on this computer, and store them in the database
    ///
    /// Python's needs python3, and JavaScript's needs Node.js. Both fetch their tools from the
    /// internet. Versions that are already submitted keep the runtime that they have.
    Install {
        /// [default: both]
        #[arg(value_name = "LANGUAGE", ignore_case = true, value_parser = language())]
        languages: Vec<Language>,
    },
    /// List the runtimes in the database, newest first
    List,
}

fn language() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(["python", "javascript"]).try_map(|name| name.to_lowercase().parse())
}

impl Database {
    fn location(self) -> anyhow::Result<String> {
        Ok(match self.database {
            Some(database) => database,
            None => {
                let settings = Settings::of_folder(self.config.as_deref())?;
                settings.unwrap_or(Config::from_flags([])?).database
            }
        })
    }
}

/// The database that `tenhertz runtimes` uses when it is given no flag.
pub(super) fn local_database() -> anyhow::Result<String> {
    <Database as clap::Parser>::try_parse_from(["tenhertz"])?.location()
}

pub(super) fn run(Args { database, action }: Args) -> anyhow::Result<()> {
    let database = database.location()?;
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match action {
        Action::Install { .. } => sandbox::ensure_built_in()?,
        Action::List => {
            if let Some(file) = storage::sqlite_file(&database).filter(|file| !file.exists()) {
                anyhow::bail!("the database {} does not exist", file.display());
            }
        }
    }
    tokio.block_on(async {
        // It is opened first, so that a wrong URL is found before the slow work.
        let store = Store::open(&database).await?;
        let outcome = match action {
            Action::Install { languages } => install(&store, &languages).await,
            Action::List => list(&store).await,
        };
        store.close().await;
        outcome
    })
}

async fn install(store: &Store, named: &[Language]) -> anyhow::Result<()> {
    let is_wanted = |language: &Language| named.is_empty() || named.contains(language);
    for language in runtimes::LANGUAGES.into_iter().filter(is_wanted) {
        let started = Instant::now();
        let progress = |step: &str| _ = writeln!(io::stderr(), "{language}: {step}");
        let runtime = runtimes::make(language, &progress)
            .with_context(|| format!("cannot make the {language} runtime"))?;
        progress("storing it");
        store.add_runtime(&language.to_string(), &runtime.hash, &runtime.data).await?;
        let (hash, seconds) = (runtime.hash, started.elapsed().as_secs());
        writeln!(io::stdout(), "installed the {language} runtime {hash} in {seconds} s")?;
    }
    Ok(())
}

async fn list(store: &Store) -> anyhow::Result<()> {
    let runtimes = store.runtimes().await?;
    let row = |RuntimeSummary { hash, language, installed_ms, bytes }| {
        let installed = Timestamp::from_second(installed_ms / 1000).unwrap_or_default();
        [language, installed.to_string(), format!("{:.1} MB", bytes as f64 / 1e6), hash]
    };
    let text = match runtimes.is_empty() {
        true => "there are no runtimes; `tenhertz runtimes install` makes them".into(),
        false => table(["LANGUAGE", "INSTALLED", "SIZE", "HASH"], runtimes.into_iter().map(row)),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
