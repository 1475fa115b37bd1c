//! The flags of `tenhertz serve`.

use std::{num::NonZeroU32, time::Duration};

use clap::{ValueEnum, builder::RangedU64ValueParser, value_parser};

use crate::{
    accounts::Policy,
    cluster::Advertised,
    engine::{Pace, TICK},
    worlds,
};

/// No duration that a flag takes may be longer.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

// No `Debug`, so that no secret can reach a log. No doc comment: clap would show it.
#[derive(Clone, clap::Parser)]
pub struct Config {
    /// The address to serve on; port 0 picks a free port
    #[arg(
        long,
        env = "TENHERTZ_LISTEN",
        value_name = "ADDRESS",
        default_value = "127.0.0.1:29080"
    )]
    pub(crate) listen: String,

    /// A SQLite file, or a postgres:// URL
    #[arg(long, env = "TENHERTZ_DATABASE", default_value = "tenhertz.db", hide_env_values = true)]
    pub(crate) database: String,

    /// Where other servers on the same PostgreSQL reach this one [default: the --listen address]
    #[arg(long, env = "TENHERTZ_ADVERTISE", value_name = "HOST[:PORT]")]
    pub(crate) advertise: Option<Advertised>,

    #[command(flatten)]
    pub(crate) world: worlds::Source,

    /// Makes every room reproducible, and so lets anyone who knows it cheat [default: random]
    #[arg(long, env = "TENHERTZ_SEED", hide_env_values = true)]
    pub(crate) seed: Option<u64>,

    /// The length of a rogue round
    #[arg(long, env = "TENHERTZ_ROUND", value_name = "DURATION", default_value = "300s")]
    #[arg(value_parser = at_least_a_tick)]
    pub(crate) round: Duration,

    /// The break after a rogue round
    #[arg(long, env = "TENHERTZ_PAUSE", value_name = "DURATION", default_value = "20s")]
    #[arg(value_parser = duration)]
    pub(crate) pause: Duration,

    /// Players in one rogue world; another opens when all are full
    #[arg(long, env = "TENHERTZ_WORLD_SEATS", value_name = "N", default_value_t = 100)]
    #[arg(value_parser = count(1, 10_000))]
    pub(crate) world_seats: usize,

    /// Bundled bots kept playing rogue; with 0, no one who waits is offered one either
    #[arg(long, env = "TENHERTZ_HOUSE_BOTS", value_name = "N", default_value_t = 4)]
    #[arg(value_parser = count(0, 10_000))]
    pub(crate) house_bots: usize,

    /// The secret that signs the admin in [default: random]
    #[arg(long, env = "TENHERTZ_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub(crate) admin_token: Option<String>,

    /// Who may watch
    #[arg(long, env = "TENHERTZ_WATCH", value_enum, ignore_case = true, default_value = "admin")]
    pub(crate) watch: Watch,

    /// What makes a room take its next step
    #[arg(long, env = "TENHERTZ_PACE", value_enum, ignore_case = true, default_value = "realtime")]
    pub(crate) pace: Pace,

    /// How long a lockstep room waits for a player who hangs; 0 waits for ever
    #[arg(long, env = "TENHERTZ_LOCKSTEP_DEADLINE", value_name = "DURATION", default_value = "5s")]
    #[arg(value_parser = duration)]
    pub(crate) lockstep_deadline: Duration,

    /// The contest that new results and ratings belong to
    #[arg(long, env = "TENHERTZ_SEASON", value_name = "NAME", default_value = "default")]
    #[arg(value_parser = season)]
    pub(crate) season: String,

    /// The room for replays in the database, past which the oldest go; 0 records none
    #[arg(long, env = "TENHERTZ_MAX_REPLAY_MEGABYTES", value_name = "N", default_value_t = 1024)]
    pub(crate) max_replay_megabytes: u32,

    /// How long matches get to finish after SIGTERM
    #[arg(long, env = "TENHERTZ_DRAIN", value_name = "DURATION", default_value = "30s")]
    #[arg(value_parser = duration)]
    pub(crate) drain: Duration,

    /// The form of the log on standard error; RUST_LOG sets its level
    #[arg(
        long,
        env = "TENHERTZ_LOG_FORMAT",
        value_enum,
        ignore_case = true,
        default_value = "text"
    )]
    pub(crate) log_format: LogFormat,

    #[command(flatten)]
    pub(crate) policy: Policy,

    #[command(flatten)]
    pub(crate) limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Watch {
    /// Only those with the admin's link, or a watch-only link
    Admin,
    /// Anyone, who sees nothing private
    Public,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

// `docs/limits.md` says what happens at each.
#[derive(Clone, clap::Parser)]
#[command(next_help_heading = "Limits")]
pub(crate) struct Limits {
    /// The size of a WebSocket message
    #[arg(long, env = "TENHERTZ_MAX_MESSAGE_BYTES", value_name = "N", default_value_t = 128 << 10)]
    #[arg(value_parser = count(256, 16 << 20))]
    pub max_message_bytes: usize,

    /// The depth of objects and arrays in a message
    #[arg(long, env = "TENHERTZ_MAX_NESTING", value_name = "N", default_value_t = 32)]
    #[arg(value_parser = count(4, 120))]
    pub max_nesting: usize,

    /// Messages a second from one connection, beyond two for each tick
    #[arg(long, env = "TENHERTZ_MAX_MESSAGES_PER_SECOND", value_name = "N", default_value = "100")]
    pub max_messages_per_second: NonZeroU32,

    /// The size of an HTTP request's body
    #[arg(long, env = "TENHERTZ_MAX_BODY_BYTES", value_name = "N", default_value_t = 64 << 10)]
    #[arg(value_parser = count(256, 16 << 20))]
    pub max_body_bytes: usize,

    /// The size of an HTTP request's line and headers
    #[arg(long, env = "TENHERTZ_MAX_HEADER_BYTES", value_name = "N", default_value_t = 32 << 10)]
    #[arg(value_parser = count(8192, 1 << 20))]
    pub max_header_bytes: usize,

    /// Open WebSockets, and apart from those, open HTTP connections
    #[arg(long, env = "TENHERTZ_MAX_CONNECTIONS", value_name = "N", default_value_t = 16_384)]
    #[arg(value_parser = count(1, 10_000_000))]
    pub max_connections: usize,

    /// The same, from one address; a whole classroom may share one
    #[arg(long, env = "TENHERTZ_MAX_CONNECTIONS_PER_ADDRESS", value_name = "N")]
    #[arg(default_value_t = 4096, value_parser = count(1, 10_000_000))]
    pub max_connections_per_address: usize,

    /// Open rooms
    #[arg(long, env = "TENHERTZ_MAX_ROOMS", value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = count(1, 10_000_000))]
    pub max_rooms: usize,

    /// Named and private rooms that one account's bots have opened
    #[arg(long, env = "TENHERTZ_MAX_ROOMS_PER_PLAYER", value_name = "N", default_value_t = 32)]
    #[arg(value_parser = count(1, 10_000_000))]
    pub max_rooms_per_player: usize,

    /// Results waiting for the database, past which no new match begins
    #[arg(long, env = "TENHERTZ_MAX_QUEUED_RESULTS", value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = count(1, 10_000_000))]
    pub max_queued_results: usize,

    /// The share of the time spent working, past which newcomers are refused; 100 never refuses
    #[arg(long, env = "TENHERTZ_MAX_LOAD", value_name = "PERCENT", default_value_t = 90)]
    #[arg(value_parser = value_parser!(u8).range(..=100))]
    pub max_load: u8,

    /// Time to send an HTTP request's headers, and as long again for its body
    #[arg(long, env = "TENHERTZ_HEADER_TIMEOUT", value_name = "DURATION", default_value = "10s")]
    #[arg(value_parser = at_least_a_tick)]
    pub header_timeout: Duration,

    /// Time to send `hello`
    #[arg(long, env = "TENHERTZ_HELLO_TIMEOUT", value_name = "DURATION", default_value = "10s")]
    #[arg(value_parser = at_least_a_tick)]
    pub hello_timeout: Duration,

    /// Time between pings
    #[arg(long, env = "TENHERTZ_PING_INTERVAL", value_name = "DURATION", default_value = "20s")]
    #[arg(value_parser = at_least_a_tick)]
    pub ping_interval: Duration,

    /// Silence after which a socket is closed; 0 never closes one
    #[arg(long, env = "TENHERTZ_IDLE_TIMEOUT", value_name = "DURATION", default_value = "2m")]
    #[arg(value_parser = duration)]
    pub idle_timeout: Duration,

    /// How long a seat outlives its connection
    #[arg(long, env = "TENHERTZ_GRACE", value_name = "DURATION", default_value = "45s")]
    #[arg(value_parser = duration)]
    pub grace: Duration,

    /// Proxies in front of the server, whose X-Forwarded-For is to be believed
    #[arg(long, env = "TENHERTZ_TRUSTED_PROXIES", value_name = "N", default_value_t = 0)]
    #[arg(value_parser = count(0, 16))]
    pub trusted_proxies: usize,
}

impl Limits {
    /// The defaults, whatever the environment says.
    pub fn standard() -> Self {
        without_environment(["tenhertz"]).expect("every limit has a default")
    }
}

impl Config {
    /// The configuration that these `serve` flags give, whatever the environment says.
    pub fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self, clap::Error> {
        without_environment(["tenhertz"].into_iter().chain(flags))
    }
}

fn without_environment<'a, T: clap::Parser>(
    words: impl IntoIterator<Item = &'a str>,
) -> Result<T, clap::Error> {
    T::from_arg_matches(&T::command().mut_args(|arg| arg.env(None)).try_get_matches_from(words)?)
}

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

/// Reads a flag's duration.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err("the most is 24h".into()),
        Err(_) => Err("give a number and a unit, such as 300s, 5m or 250ms".into()),
    }
}

fn at_least_a_tick(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|d| *d >= TICK).ok_or_else(|| "the least is 100ms".into())
}

fn season(text: &str) -> Result<String, String> {
    let name = text.trim();
    if (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control) {
        return Ok(name.into());
    }
    Err("a season's name is 1 to 64 characters, on one line".into())
}
