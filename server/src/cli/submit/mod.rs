//! `tenhertz submit`.

mod trial;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::json;
use tenhertz_sdk::Session;

use super::client::Client;
use crate::{
    base::rule_set,
    bots::sandbox::Source,
    starters::{Game, Language},
};
use trial::Submission;

const ENV_FILE: &str = "tenhertz.env";

#[derive(clap::Args)]
#[command(after_help = "It signs in as a bot does: with TENHERTZ_URL, TENHERTZ_NAME and \
    TENHERTZ_PASSWORD, from the environment or from the tenhertz.env beside the bot. It exits with 0 \
    only if the version is accepted.")]
pub(super) struct Args {
    /// A starter's folder, a zip, or one .py, .js or .wasm file
    path: PathBuf,

    /// The game that it plays [default: the one that its code names]
    #[arg(long)]
    game: Option<String>,

    /// The rule set that it plays, such as shrines in rogue [default: the one in TENHERTZ_OPTIONS, or
    /// else the game's usual one]
    #[arg(long, value_name = "NAME")]
    rules: Option<String>,

    /// Which of your account's bots it is [default: TENHERTZ_BOT, or else the account itself]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let source = Source::from_path(&args.path)?;
    let game = args.game.clone().or_else(|| game_of(&args.path, &source)).with_context(|| {
        let games = Vec::from_iter(Game::all().iter().map(|game| &*game.name)).join(", ");
        format!("cannot tell which game this bot plays; add --game with one of {games}")
    })?;
    let env_file = env_file(&args.path);
    let session = Session::from_env_file(&env_file)?;
    let options = session.game_options()?;
    let rules = args.rules.as_deref().or(rule_set::of(&options));
    let client = sign_in(&args, session, &env_file)?;
    let query = [("game", &*game)].into_iter().chain(rules.map(|it| ("rules", it)));
    let submission: Submission = client.upload("submissions", query, &source.to_zip())?;
    let files = match source.files.len() {
        1 => "1 file".into(),
        count => format!("{count} files"),
    };
    writeln!(io::stdout(), "Handed in {files} to {} as {submission}.", client.base)?;
    trial::follow(&client, submission)
}

fn game_of(path: &Path, source: &Source) -> Option<String> {
    let rust = fs::read_to_string(path.join(Language::Rust.facts().source)).ok();
    Some(Game::played_by(source.code().or(rust.as_deref())?)?.name.clone())
}

/// Opens no WebSocket, since that would disconnect a copy of the bot that is playing live.
fn sign_in(args: &Args, mut session: Session, env_file: &Path) -> anyhow::Result<Client> {
    #[derive(Deserialize)]
    struct SignedIn {
        token: String,
    }
    if let Some(bot) = &args.bot {
        session = session.bot(bot);
    }
    let (url, hello) = session.url_and_hello();
    ensure!(
        hello.token.is_some() || hello.name.is_some() && hello.password.is_some(),
        "a guest cannot hand in a bot; fill in TENHERTZ_NAME and TENHERTZ_PASSWORD in {}, or set \
         them in the environment",
        env_file.display()
    );
    let mut client = Client::for_player(url.parse()?);
    let signed_in: SignedIn = client.post("tokens", &json!(hello)).context("cannot sign in")?;
    client.token = signed_in.token;
    Ok(client)
}

/// The one in the bot's folder, or else the one in the current folder.
fn env_file(bot: &Path) -> PathBuf {
    let folder = if bot.is_dir() { Some(bot) } else { bot.parent() };
    folder.map(|it| it.join(ENV_FILE)).filter(|it| it.exists()).unwrap_or(ENV_FILE.into())
}
