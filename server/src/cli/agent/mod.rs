//! `tenhertz agent`: the bot author's own page.
//!
//! The bot is told that we are its server. We [`relay`] its messages to the real one, and keep a
//! [`journal`] of them for the page. So it works for a bot in any language, with any server.

mod guard;
mod guests;
mod journal;
mod relay;
mod runner;

use std::{
    convert::Infallible,
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use anyhow::ensure;
use tenhertz_sdk::ServerUrl;
use tokio_util::sync::CancellationToken;
use warp::{
    Filter,
    http::{StatusCode, header},
    reply::{Reply, with_header},
};

use self::{
    guests::Guests,
    journal::Journal,
    runner::{Runner, StartRequests},
};
use crate::{
    base::{Limits, signals::Signals},
    net::{self, CloseReason, Route, Socket, Upgrade, any_of, files, upgrade},
};

/// A page gets its news in batches this far apart, however fast the bot prints.
const BATCH: Duration = Duration::from_millis(40);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The server to play on
    #[arg(long, env = "TENHERTZ_URL", default_value = ServerUrl::DEFAULT, hide_env_values = true)]
    url: String,

    /// The loopback address of the page; port 0 picks a free port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:29081")]
    listen: String,

    /// The command that runs your bot, which must connect to $TENHERTZ_URL
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
}

/// What the routes share.
struct Agent {
    server: ServerUrl,
    journal: Arc<Journal>,
    guests: Guests,
    starts: StartRequests,
    limits: Limits,
}

#[tokio::main(flavor = "current_thread")]
pub(super) async fn run(args: Args) -> anyhow::Result<()> {
    let server: ServerUrl = args.url.parse()?;
    let stop = stop_request()?;
    let listener = net::listen(&args.listen, "--listen").await?;
    let address = listener.local_addr()?;
    ensure!(
        address.ip().is_loopback(),
        "the agent runs a command for whoever opens its page, so --listen must be a loopback \
         address, such as 127.0.0.1:29081"
    );
    let own: ServerUrl = address.to_string().parse()?;
    ensure!(own != server, "--url is the agent's own address; give the server's");

    let journal = Arc::new(Journal::default());
    let (runner, starts) = Runner::new(args.command, own.socket(), journal.clone());
    let links = format!(
        "listening on {own}\n  \
         start your bot  {own}/StartAgent\n  \
         it will play on {server}\n"
    );
    let _ = io::stdout().write_all(links.as_bytes());
    let agent =
        Arc::new(Agent { server, journal, guests: Guests::default(), starts, limits: limits() });
    let never = CancellationToken::new();
    tokio::spawn(net::serve(listener, routes(&agent), agent.limits.clone(), never));
    runner.run_until(stop).await;
    Ok(())
}

/// Ctrl-C, SIGTERM, or the terminal closing. The bot has a process group of its own, and so would
/// get none of them.
fn stop_request() -> io::Result<impl Future<Output = ()>> {
    let mut signals = Signals::listen()?;
    #[cfg(unix)]
    let mut hangup = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?;
    #[cfg(windows)]
    let mut hangup = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = signals.next() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Limits on the bot are the real server's to set, so ours stay out of its way.
fn limits() -> Limits {
    Limits {
        max_message_bytes: 16 << 20,
        idle_timeout: Duration::ZERO,
        ..Limits::standard().without_rate_limit()
    }
}

fn routes(agent: &Arc<Agent>) -> Route {
    let agent = agent.clone();
    let agent = warp::any().map(move || agent.clone());
    let start = |agent: Arc<Agent>, request: files::PageRequest| {
        agent.starts.start_once();
        // From a cache, the page would not start the bot of a newer agent.
        with_header(request.serve("agent"), header::CACHE_CONTROL, "no-store").into_response()
    };
    let restart = |agent: Arc<Agent>| {
        agent.starts.restart();
        StatusCode::NO_CONTENT.into_response()
    };
    let player = |agent: Arc<Agent>, upgrade: Upgrade| {
        upgrade.accept(&agent.limits.clone(), None, |bot| relay::play(agent, bot))
    };
    let watcher = |agent: Arc<Agent>, upgrade: Upgrade| {
        let journal = agent.journal.clone();
        upgrade.accept(&agent.limits, None, |mut page| async move {
            let Err(reason) = send_journal(&journal, &mut page).await;
            page.close(reason).await;
        })
    };
    let home = || with_header(StatusCode::FOUND, header::LOCATION, "StartAgent").into_response();
    any_of([
        guard::refuse_other_sites(),
        warp::path::end().map(home).boxed(),
        warp::path!("StartAgent").and(agent.clone()).and(files::page()).map(start).boxed(),
        warp::path!("api" / "restart").and(warp::post()).and(agent.clone()).map(restart).boxed(),
        warp::path!("api" / "client").and(agent.clone()).and(upgrade()).map(player).boxed(),
        warp::path!("api" / "browser").and(agent.clone()).and(upgrade()).map(watcher).boxed(),
        warp::path!("api" / "maps" / String).and(warp::get()).and(agent).then(relay::map).boxed(),
        files::routes(),
    ])
}

/// Sends a page all that the journal holds, and then each new entry. A page that stalls holds up
/// no one: it only misses what is forgotten meanwhile.
async fn send_journal(journal: &Journal, page: &mut Socket) -> Result<Infallible, CloseReason> {
    let mut reader = journal.reader();
    loop {
        for entry in reader.unread() {
            page.send_json(entry).await?;
        }
        let news = async {
            tokio::time::sleep(BATCH).await;
            reader.changed().await;
        };
        tokio::select! {
            () = news => {}
            incoming = page.recv() => drop(incoming?),
        }
    }
}
