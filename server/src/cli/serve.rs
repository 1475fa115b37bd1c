//! `tenhertz serve`.

use std::{
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::Builder;
use tracing::{info, warn};

use crate::{
    app::Server,
    base::{
        signals::{Signal, Signals},
        telemetry,
    },
    config::Config,
    games::Games,
};

/// What is escaped of a token in a link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub(super) fn run(config: Config) -> anyhow::Result<()> {
    telemetry::start_log(config.log_format);
    let games = config.games()?;
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        warn!(%error, "cannot raise the limit on open files");
    }
    // On one core, a scheduler that can share work between threads is only a cost.
    let mut runtime = match std::thread::available_parallelism().map_or(1, usize::from) {
        1 => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(serve(config, games));
    // Everything worth waiting for has been waited for.
    runtime.shutdown_background();
    outcome
}

async fn serve(config: Config, games: Games) -> anyhow::Result<()> {
    let mut signals = Signals::listen()?;
    let drain = config.drain;
    let server = Server::start(config, games).await?;
    // The server is no less use for having no one to read its output.
    let _ = announce(&server);

    #[expect(clippy::async_yields_async, reason = "the server awaits the drain as it stops")]
    let stop_request = async move {
        let drain = match signals.next().await {
            Signal::Terminate => drain,
            Signal::Interrupt => Duration::ZERO,
        };
        info!(drain = %humantime::format_duration(drain), "stopping");
        // A second signal ends the drain.
        tokio::time::timeout(drain, async move { signals.next().await })
    };
    server.run(stop_request).await
}

fn announce(server: &Server) -> io::Result<()> {
    let address = server.address();
    let local = match address.ip().is_unspecified() {
        true => SocketAddr::from((Ipv4Addr::LOCALHOST, address.port())),
        false => address,
    };
    // A token from the environment is an operator's secret, and standard output is their log.
    let admin = server.admin_token();
    let token = match std::env::var("TENHERTZ_ADMIN_TOKEN") {
        Ok(secret) if secret.trim() == admin => "$TENHERTZ_ADMIN_TOKEN".into(),
        _ => utf8_percent_encode(admin, ESCAPED).to_string(),
    };
    let links = format!(
        "listening on http://{address}\n  \
         write a bot     http://{local}/\n  \
         watch as admin  http://{local}/watch#token={token}\n  \
         leaderboard     http://{local}/database\n"
    );
    io::stdout().write_all(links.as_bytes())
}
