//! `tenhertz serve`.

use std::{
    fmt::Display,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use clap::ArgMatches;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::Builder;
use tracing::{info, warn};

use super::{table::table, variables};
use crate::{
    app::Server,
    base::{
        signals::{Signal, Signals},
        telemetry,
    },
    config::{Setting, Settings, Source},
    games::Games,
};

/// What is escaped of a token in a link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// These decide who gets in and where results go, so they are shown even at their defaults.
const ALWAYS_SHOWN: [&str; 6] = ["listen", "database", "season", "watch", "registration", "guests"];

pub(super) fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let settings = Settings::load(matches)?;
    telemetry::start_log(settings.config.log_format);
    variables::warn_of_unknown();
    let games = settings.config.games()?;
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        warn!(%error, "cannot raise the limit on open files");
    }
    // On one core, a scheduler that can share work between threads is only a cost.
    let mut runtime = match std::thread::available_parallelism().map_or(1, usize::from) {
        1 => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(serve(settings, games));
    // Everything worth waiting for has been waited for.
    runtime.shutdown_background();
    outcome
}

async fn serve(Settings { config, mut in_force }: Settings, games: Games) -> anyhow::Result<()> {
    let mut signals = Signals::listen()?;
    let (drain, token_is_given) = (config.drain, config.admin_token().is_some());
    let server = Server::start(config, games).await?;
    in_force.retain(|it| it.source != Source::Default || ALWAYS_SHOWN.contains(&it.key()));
    let for_log = |it: &Setting| format!("{}={} ({})", it.key(), it.shown(), it.source);
    let settings: Vec<_> = in_force.iter().map(for_log).collect();
    let version = env!("CARGO_PKG_VERSION");
    info!(version, address = %server.address(), settings = settings.join(", "), "started");
    // The server is no less use for having no one to read its output.
    let _ = announce(&server, &in_force, token_is_given);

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

fn announce(server: &Server, in_force: &[Setting], token_is_given: bool) -> io::Result<()> {
    let address = server.address();
    let local = match address.ip().is_unspecified() {
        true => SocketAddr::from((Ipv4Addr::LOCALHOST, address.port())),
        false => address,
    };
    // A token that is kept somewhere is a secret, and standard output may be a log.
    let token = in_force.iter().find(|it| it.key() == "admin-token").filter(|_| token_is_given);
    let link = |page| match token.map(|token| &token.source) {
        Some(Source::Variable(name)) => format!("http://{local}/{page}#token=${name}"),
        Some(Source::File(_)) => "run `tenhertz admin link` for the address".into(),
        _ => admin_link(format_args!("http://{local}/{page}"), server.admin_token()),
    };
    let (watch, admin) = (link("watch"), link("admin"));
    let rows = in_force.iter().map(|it| [it.key().into(), it.shown(), it.source.to_string()]);
    let text = format!(
        "listening on http://{address}\n  \
         write a bot     http://{local}/\n  \
         watch as admin  {watch}\n  \
         run a contest   {admin}\n  \
         leaderboard     http://{local}/database\n\n\
         {}\nThe other settings have their defaults, which `tenhertz serve --help` lists.\n",
        table(["SETTING", "VALUE", "FROM"], rows)
    );
    io::stdout().write_all(text.as_bytes())
}

/// The link that signs a browser in as the admin, at the page `url`.
pub(super) fn admin_link(url: impl Display, token: &str) -> String {
    format!("{url}#token={}", utf8_percent_encode(token, ESCAPED))
}
