//! The limits on what clients may use, and their flags.

use std::{num::NonZeroU32, time::Duration};

use clap::value_parser;

use super::flags::{at_least_a_tick, count, duration, without_environment};

/// A rate of messages that no peer reaches.
const UNLIMITED_RATE: NonZeroU32 = NonZeroU32::new(1_000_000).unwrap();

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

    /// Open WebSockets; plain HTTP connections are counted separately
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

    /// Bundled bots that players have asked for as `opponents`, in all rooms together
    #[arg(long, env = "TENHERTZ_MAX_OPPONENTS", value_name = "N", default_value_t = 1024)]
    #[arg(value_parser = count(0, 10_000_000))]
    pub max_opponents: usize,

    /// Results waiting for the database, past which no new match begins
    #[arg(long, env = "TENHERTZ_MAX_QUEUED_RESULTS", value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = count(1, 10_000_000))]
    pub max_queued_results: usize,

    /// Versions of hosted bots that one account may hand in within an hour
    #[arg(long, env = "TENHERTZ_MAX_UPLOADS_PER_HOUR", value_name = "N", default_value_t = 60)]
    #[arg(value_parser = count(1, 100_000))]
    pub max_uploads_per_hour: usize,

    /// Unrated hosted matches that one account may ask for within an hour
    #[arg(long, env = "TENHERTZ_MAX_CHALLENGES_PER_HOUR", value_name = "N", default_value_t = 30)]
    #[arg(value_parser = count(1, 100_000))]
    pub max_challenges_per_hour: usize,

    /// The space for the source of all of one account's versions
    #[arg(long, env = "TENHERTZ_MAX_SOURCE_MEGABYTES", value_name = "N", default_value_t = 256)]
    #[arg(value_parser = count(1, 1_000_000))]
    pub max_source_megabytes: usize,

    /// The share of the time spent working, past which newcomers are refused; 100 never refuses
    #[arg(long, env = "TENHERTZ_MAX_LOAD", value_name = "PERCENT", default_value_t = 90)]
    #[arg(value_parser = value_parser!(u8).range(..=100))]
    pub max_load: u8,

    /// Time to send an HTTP request's headers, and as long again for its body
    #[arg(long, env = "TENHERTZ_HEADER_TIMEOUT", value_name = "DURATION", default_value = "10s")]
    #[arg(value_parser = at_least_a_tick)]
    pub header_timeout: Duration,

    /// How long an HTTP connection may be idle between requests; keep it above a proxy's own
    #[arg(long, env = "TENHERTZ_KEEP_ALIVE", value_name = "DURATION", default_value = "2m")]
    #[arg(value_parser = at_least_a_tick)]
    pub keep_alive: Duration,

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

    /// The same, for a peer whose rate of messages is limited elsewhere, or needs no limit.
    pub fn without_rate_limit(self) -> Self {
        Self { max_messages_per_second: UNLIMITED_RATE, ..self }
    }
}
