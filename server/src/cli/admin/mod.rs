//! `tenhertz admin`.

mod corrections;
mod files;
mod roster;
mod stages;
mod target;

use std::{
    io::{self, Write},
    path::PathBuf,
};

use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use target::Target;

use super::table::table;
use crate::cluster::PlayerSummary;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,

    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the players who are on the server
    List,
    /// Make an account for each team in a CSV file of people, and write their logins
    Roster(roster::Args),
    /// List the accounts, with their teams and people
    Accounts,
    #[command(flatten)]
    Stages(stages::Action),
    /// Disconnect a player and free its seat; it may come back
    Kick { name: String },
    /// Shut out an account and all its bots
    Ban { name: String },
    /// Let a banned account in again
    Unban { name: String },
    /// Give an account a new password, and print it
    ResetPassword { name: String },
    /// Make a match's results, or an account's, count nowhere
    Void(corrections::VoidArgs),
    /// Erase a person or an account for good; others' results stay whole
    Forget(corrections::ForgetArgs),
    /// End every rogue match outside the stages, or the match in one room, as it stands
    EndRound { room: Option<String> },
    /// Print the link that signs a browser in as the admin
    Link,
    /// Print a link that lets others watch, and nothing more
    WatchLink,
    /// Print every stored result, a row for each player of each match
    Export(Export),
    /// Copy a SQLite database, even one in use, to a new file
    ///
    /// With --url or --admin-token, and no --database, the server sends the copy.
    Backup {
        file: PathBuf,
        /// The SQLite file [default: as in tenhertz.toml, or tenhertz.db]
        #[arg(long, env = "TENHERTZ_DATABASE", hide_env_values = true)]
        database: Option<String>,
    },
    /// Copy a SQLite database into a new PostgreSQL one
    Copy {
        /// The SQLite file
        from: String,
        /// A postgres:// URL
        #[arg(env = "TENHERTZ_DATABASE", hide_env_values = true)]
        to: String,
    },
}

#[derive(clap::Args)]
struct Export {
    /// [default: csv, or json for a FILE that ends in .json]
    #[arg(long, value_parser = ["csv", "json"], ignore_case = true)]
    format: Option<String>,
    /// Only this game
    #[arg(long)]
    game: Option<String>,
    /// Only this season
    #[arg(long)]
    season: Option<String>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Players {
    players: Vec<PlayerSummary>,
}

/// What the routes that act on one name answer. Each fills in some of it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    name: String,
    password: String,
    token: String,
    /// `false` if there was nothing to do. An older server does not say.
    changed: Option<bool>,
}

pub(super) fn run(Args { target, action }: Args) -> anyhow::Result<()> {
    let client = || target.client();
    let post = |action, name| client()?.post::<Answer>(action, &json!({ "name": name }));
    let line = match action {
        Action::List => list(client()?.get::<Players>("players")?.players),
        Action::Roster(args) => roster::import(&client()?, &args)?,
        Action::Accounts => roster::accounts(&client()?)?,
        Action::Stages(action) => match stages::run(&client()?, action)? {
            Some(line) => line,
            None => return Ok(()),
        },
        Action::Kick { name } => format!("kicked {}", post("kick", name)?.name),
        Action::Ban { name } => match post("ban", name)? {
            Answer { name, changed: Some(false), .. } => format!("{name} was banned already"),
            Answer { name, .. } => format!("banned {name}"),
        },
        Action::Unban { name } => match post("unban", name)? {
            Answer { name, changed: Some(false), .. } => format!("{name} was not banned"),
            Answer { name, .. } => format!("{name} may play again"),
        },
        Action::ResetPassword { name } => post("reset-password", name)?.password,
        Action::Void(args) => corrections::void(&client()?, args)?,
        Action::Forget(args) => corrections::forget(&client()?, args)?,
        Action::EndRound { room } => {
            let answer: Answer = client()?.post("end-round", &json!({ "room": room }))?;
            let room = room.as_deref();
            match answer.changed {
                Some(false) => format!("no round is in play in {}", room.unwrap_or("any world")),
                _ => format!("ended the round in {}", room.unwrap_or("every world")),
            }
        }
        Action::Link => client()?.admin_link(),
        Action::WatchLink => {
            let client = client()?;
            format!("{}/watch#token={}", client.base, client.get::<Answer>("watch-token")?.token)
        }
        Action::Export(request) => return export(&client()?, &request),
        Action::Backup { file, database } => {
            return files::backup(target.backup_source(database)?, &file);
        }
        Action::Copy { from, to } => return files::copy(&from, &to),
    };
    Ok(writeln!(io::stdout(), "{}", line.replace(|c: char| c.is_control() && c != '\n', "?"))?)
}

fn export(client: &Client, request: &Export) -> anyhow::Result<()> {
    let output = request.output.as_deref();
    let extension = output.and_then(|path| path.extension()?.to_str());
    let format = request.format.as_deref().or(extension).unwrap_or_default();
    let query = [
        ("format", if format.eq_ignore_ascii_case("json") { "json" } else { "csv" }),
        ("game", request.game.as_deref().unwrap_or_default()),
        ("season", request.season.as_deref().unwrap_or_default()),
    ];
    files::export(client.download("export", query)?, output)
}

fn list(players: Vec<PlayerSummary>) -> String {
    let row = |player: PlayerSummary| {
        let [game, room] = [player.game, player.room].map(|text| text.unwrap_or("-".into()));
        [player.name, game, room, if player.connected { "connected" } else { "away" }.into()]
    };
    table(["NAME", "GAME", "ROOM", "STATE"], players.into_iter().map(row))
}
