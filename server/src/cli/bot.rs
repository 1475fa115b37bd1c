//! `tenhertz bot`.

use std::io::{self, Write};

use anyhow::{Context, bail};
use tenhertz_sdk::{Session, bots};

use crate::base::flags;

#[derive(clap::Args)]
#[command(after_help = "It signs in as a guest, unless TENHERTZ_NAME and TENHERTZ_PASSWORD, or \
    TENHERTZ_TOKEN, are set. It also reads TENHERTZ_BOT and TENHERTZ_CODE.")]
pub(super) struct Args {
    /// The bot to run
    #[arg(required_unless_present = "list")]
    name: Option<String>,

    /// Name the bundled bots
    #[arg(long)]
    list: bool,

    /// The server [default: TENHERTZ_URL, or else http://127.0.0.1:29080]
    #[arg(long)]
    url: Option<String>,

    /// The game to play [default: the first that has a bot of this name]
    #[arg(long)]
    game: Option<String>,

    /// A named room to play in
    #[arg(long)]
    room: Option<String>,

    /// The game's options, as key=value pairs or JSON: "size=4,players=3" or '{"size":4}'
    #[arg(long, value_name = "OPTIONS")]
    options: Option<String>,

    /// A bundled bot to play against; it may be repeated
    #[arg(long, value_name = "NAME")]
    opponent: Vec<String>,

    /// Stop after this many matches or rounds [default: play on]
    #[arg(long, value_name = "N")]
    matches: Option<u64>,

    /// The seed of the bot's own chance [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let in_game = |bot: &&bots::Entry| args.game.as_ref().is_none_or(|game| game == bot.game);
    let choices: Vec<_> = bots::catalog().iter().filter(in_game).collect();
    if choices.is_empty() {
        let games = names(bots::catalog().iter().map(|bot| bot.game));
        bail!("there is no game {:?}; choose from {games}", args.game.unwrap_or_default());
    }
    let Some(name) = args.name.as_deref().filter(|_| !args.list) else {
        let line =
            |bot: &&bots::Entry| format!("{:10} {:12} {}\n", bot.name, bot.game, bot.summary);
        return Ok(io::stdout().write_all(choices.iter().map(line).collect::<String>().as_bytes())?);
    };
    let seed = args.seed.map_or_else(getrandom::u64, Ok)?;
    let bot =
        choices.iter().find_map(|bot| bots::make(bot.game, name, seed)).with_context(|| {
            format!(
                "there is no bot {name:?}; choose from {}",
                names(choices.iter().map(|bot| bot.name))
            )
        })?;
    Ok(session(name, &args)?.run(bot)?)
}

fn session(name: &str, args: &Args) -> anyhow::Result<Session> {
    let mut session = Session::from_env().guest_name(name);
    if let Some(url) = &args.url {
        session = session.url(url);
    }
    if let Some(room) = &args.room {
        session = session.room(room);
    }
    if let Some(options) = &args.options {
        session = session.options(flags::game_options(options)?);
    }
    if let Some(count) = args.matches {
        session = session.matches(count);
    }
    Ok(args.opponent.iter().fold(session, Session::opponent))
}

/// A list without repeats.
fn names<'a>(all: impl Iterator<Item = &'a str>) -> String {
    all.collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}
