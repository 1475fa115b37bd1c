//! The flags that say who may enter.

use clap::{ArgAction, ValueEnum, builder::BoolishValueParser, value_parser};

const BOTS_PER_ACCOUNT: u32 = 100;
const PASSWORD_ATTEMPTS: u32 = 10;
const HASHES_AT_ONCE: u32 = 2;
const PASSWORD_QUEUE: u32 = 1000;

// No `Debug`, so that the join code cannot reach a log. No doc comment: clap would show it.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Accounts")]
pub(crate) struct Policy {
    /// Who may have an account
    #[arg(long, env = "TENHERTZ_REGISTRATION", value_enum, ignore_case = true)]
    #[arg(default_value = "open")]
    pub(crate) registration: Registration,

    /// Let players in without an account
    #[arg(long, env = "TENHERTZ_GUESTS", value_name = "BOOL", default_value_t = true)]
    #[arg(action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub(crate) guests: bool,

    /// A code needed to register or to enter as a guest
    #[arg(long, env = "TENHERTZ_JOIN_CODE", value_name = "CODE", hide_env_values = true)]
    pub(crate) join_code: Option<String>,

    /// Named bots that one account may have
    #[arg(long, env = "TENHERTZ_BOTS_PER_ACCOUNT", value_name = "N")]
    #[arg(default_value_t = BOTS_PER_ACCOUNT)]
    pub(crate) bots_per_account: u32,

    /// Wrong passwords a minute for one name from one address
    #[arg(long, env = "TENHERTZ_PASSWORD_ATTEMPTS", value_name = "N")]
    #[arg(default_value_t = PASSWORD_ATTEMPTS, value_parser = value_parser!(u32).range(1..))]
    pub(crate) password_attempts: u32,

    /// Passwords hashed at once; each takes a core and 19 MiB
    #[arg(long, env = "TENHERTZ_HASHES_AT_ONCE", value_name = "N")]
    #[arg(default_value_t = HASHES_AT_ONCE, value_parser = value_parser!(u32).range(1..=1024))]
    pub(crate) hashes_at_once: u32,

    /// Sign-ins that may be waiting for their password to be checked
    #[arg(long, env = "TENHERTZ_PASSWORD_QUEUE", value_name = "N")]
    #[arg(default_value_t = PASSWORD_QUEUE, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub(crate) password_queue: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Registration {
    /// Anyone: a new name with a password becomes an account
    Open,
    /// Only existing accounts, such as the roster's, and no guests
    Closed,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            registration: Registration::Open,
            guests: true,
            join_code: None,
            bots_per_account: BOTS_PER_ACCOUNT,
            password_attempts: PASSWORD_ATTEMPTS,
            hashes_at_once: HASHES_AT_ONCE,
            password_queue: PASSWORD_QUEUE,
        }
    }
}
