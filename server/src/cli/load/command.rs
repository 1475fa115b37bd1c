//! `tenhertz load`.

use std::{
    io::{self, Write},
    time::Duration,
};

use tenhertz_sdk::ServerUrl;

use super::{Native, Report, Swarm};
use crate::base::flags;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The server
    #[arg(long, env = "TENHERTZ_URL", default_value = ServerUrl::DEFAULT)]
    url: String,

    /// Guests that play rogue at once
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = flags::count(1, 60_000))]
    bots: usize,

    /// How long to measure for
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = flags::count(1, 86_400))]
    seconds: usize,

    /// How long the bots play before the measurement, once all are in
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = flags::duration)]
    warm_up: Duration,

    /// Ask for whole views instead of deltas
    #[arg(long)]
    whole_views: bool,

    /// The server's join code, if it has one
    #[arg(long, env = "TENHERTZ_CODE", hide_env_values = true)]
    code: Option<String>,

    /// Threads to drive the bots on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = flags::count(1, 1024))]
    threads: usize,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    // If the limit stays too low, the report names the bots that it cost.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(args.threads).enable_all().build()?;
    let report = runtime.block_on(measure(&args))?;
    let text = if args.json { serde_json::to_string(&report)? } else { report.to_string() };
    Ok(writeln!(io::stdout(), "{text}")?)
}

async fn measure(args: &Args) -> anyhow::Result<Report> {
    let url: ServerUrl = args.url.parse()?;
    let bot = |index| Native::new(url.clone(), index, !args.whole_views, args.code.clone());
    let swarm = Swarm::gather((0..args.bots).map(bot).collect()).await?;
    tokio::time::sleep(args.warm_up).await;
    let report = swarm.measure(Duration::from_secs(args.seconds as u64)).await;
    swarm.stop().await;
    Ok(report)
}
