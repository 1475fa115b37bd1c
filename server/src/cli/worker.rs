//! `tenhertz worker`.

use std::{num::NonZeroUsize, thread};

use anyhow::ensure;
use tracing::info;

use crate::{
    base::{
        flags::count,
        signals::Signals,
        telemetry::{self, LogFormat},
    },
    bots::sandbox,
    config::Config,
    ladder::{QueueChanges, Workers},
    storage::{Store, sqlite_file},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The server's database: a postgres:// URL, or its SQLite file
    #[arg(long, env = "TENHERTZ_DATABASE", hide_env_values = true)]
    database: String,

    /// Matches to play at once [default: one for each core]
    #[arg(long, env = "TENHERTZ_JOBS", value_name = "N", value_parser = count(1, 1024))]
    jobs: Option<usize>,

    /// The form of the log on standard error; RUST_LOG sets its level
    #[arg(long, env = "TENHERTZ_LOG_FORMAT", value_enum, ignore_case = true)]
    #[arg(default_value = "text")]
    log_format: LogFormat,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    sandbox::ensure_built_in()?;
    telemetry::start_log(args.log_format);
    // A new database would have no queue that any server fills.
    if let Some(file) = sqlite_file(&args.database) {
        ensure!(file.is_file(), "{} does not exist; start the server first", file.display());
    }
    let jobs = args.jobs.unwrap_or(thread::available_parallelism().map_or(1, NonZeroUsize::get));
    let games = Config::from_flags([])?.games()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut signals = Signals::listen()?;
        let store = Store::open(&args.database).await?.with_one_connection();
        let workers = Workers::start(jobs, &store, &games, &QueueChanges::default())?;
        info!(version = env!("CARGO_PKG_VERSION"), jobs, "playing hosted matches");
        signals.next().await;
        info!("stopping");
        workers.stop().await;
        store.close().await;
        Ok(())
    })
}
