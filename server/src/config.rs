//! The flags of `tenhertz serve`, which are also its variables and the keys of its settings file.

mod file;
mod settings;

use std::{path::PathBuf, time::Duration};

use clap::ValueEnum;

use crate::{
    accounts::Policy,
    base::{
        Limits,
        flags::{at_least_a_tick, count, duration, without_environment},
        telemetry::LogFormat,
    },
    cluster::Advertised,
    engine::Pace,
    games::{Games, worlds},
};
pub(crate) use settings::{DEFAULT_FILE, Setting, Settings, Source};

// No `Debug`, so that no secret can reach a log. No doc comment: clap would show it.
#[derive(Clone, clap::Parser)]
pub struct Config {
    /// A TOML file whose keys are these flags' names; a flag or a variable beats it
    /// [default: tenhertz.toml, if it exists]
    #[arg(long = "config", id = "config", env = "TENHERTZ_CONFIG", value_name = "FILE")]
    file: Option<PathBuf>,

    /// The address to serve on; port 0 picks a free port
    #[arg(
        long,
        env = "TENHERTZ_LISTEN",
        value_name = "ADDRESS",
        default_value = "127.0.0.1:29080"
    )]
    pub(crate) listen: String,

    /// Serves /metrics and calls from other pods here, and not on --listen
    #[arg(long, env = "TENHERTZ_INTERNAL_LISTEN", value_name = "ADDRESS")]
    pub(crate) internal_listen: Option<String>,

    /// A SQLite file, or a postgres:// URL
    #[arg(long, env = "TENHERTZ_DATABASE", default_value = "tenhertz.db", hide_env_values = true)]
    pub(crate) database: String,

    /// Where other servers on the same PostgreSQL reach this one [default: the
    /// --internal-listen address, or else the --listen one]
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

    /// How long a stage's round waits, after the break, for entrants who are missing
    #[arg(long, env = "TENHERTZ_STAGE_WAIT", value_name = "DURATION", default_value = "30s")]
    #[arg(value_parser = duration)]
    pub(crate) stage_wait: Duration,

    /// Players in one rogue world; another opens when all are full
    #[arg(long, env = "TENHERTZ_WORLD_SEATS", value_name = "N", default_value_t = 100)]
    #[arg(value_parser = count(1, 10_000))]
    pub(crate) world_seats: usize,

    /// Bundled bots kept playing rogue; with 0, no one who waits is offered one either
    #[arg(long, env = "TENHERTZ_HOUSE_BOTS", value_name = "N", default_value_t = 4)]
    #[arg(value_parser = count(0, 10_000))]
    pub(crate) house_bots: usize,

    /// Hosted matches that this process plays at once; with 0, only `tenhertz worker` plays them
    #[arg(long, env = "TENHERTZ_HOSTED_JOBS", value_name = "N", default_value_t = 0)]
    #[arg(value_parser = count(0, 1024))]
    pub(crate) hosted_jobs: usize,

    /// The secret that signs the admin in [default: random]
    #[arg(long, env = "TENHERTZ_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    admin_token: Option<String>,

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

    /// The space for replays in the database, past which some are deleted; 0 records none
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

impl Config {
    /// The configuration that these `serve` flags give, whatever the environment says.
    pub fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self, clap::Error> {
        without_environment(["tenhertz"].into_iter().chain(flags))
    }

    /// The bundled games, with this world and length of round.
    pub fn games(&self) -> anyhow::Result<Games> {
        Games::bundled(&self.world, self.round)
    }

    /// A blank token would let anyone in, so it counts as none.
    pub(crate) fn admin_token(&self) -> Option<String> {
        Some(self.admin_token.as_deref()?.trim().to_owned()).filter(|token| !token.is_empty())
    }
}

/// Whether a server could start with the settings file at `path`. It is for fuzzing.
pub fn is_settings_file(path: &std::path::Path) -> bool {
    Settings::of_folder(Some(path)).is_ok()
}

fn season(text: &str) -> Result<String, String> {
    let name = text.trim();
    if (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control) {
        return Ok(name.into());
    }
    Err("a season's name is 1 to 64 characters, on one line".into())
}
