//! The command line: one module for each command.

mod admin;
mod agent;
mod bot;
mod check;
mod client;
mod init;
pub(crate) mod load;
mod new;
mod new_files;
pub(crate) mod play;
mod replay;
mod runtimes;
mod sandbox;
mod serve;
mod submit;
mod table;
mod tournament;
mod variables;
mod worker;

use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::config::Config;

/// A server where programs play games against each other, ten ticks a second.
///
/// With no command it serves; `tenhertz serve --help` lists those flags.
#[derive(Parser)]
#[command(name = "tenhertz", version)]
enum Command {
    /// Run the server (the default)
    Serve(Box<Config>),
    /// Play hosted matches from a server's database, and serve no one
    Worker(worker::Args),
    /// Write a folder for a course or an event: settings, a world and a systemd unit
    Init(init::Args),
    /// Run your bot beside a page that shows what it sees and does
    Agent(agent::Args),
    /// Write a starter bot that runs as it is
    New(new::Args),
    /// Play bots against each other offline, as fast as they can answer
    Match(tournament::Args),
    /// Hand in a bot for the server to play, and wait for its trial match
    Submit(submit::Args),
    /// Run a bundled bot against a server
    Bot(bot::Args),
    /// Put many bots on a server, and measure the ticks that reach them
    Load(load::Args),
    /// Validate a rogue world and sum it up
    Check(check::Args),
    /// Manage a running server, export its results, or back up its database
    Admin(admin::Args),
    /// Play tic-tac-toe or Minesweeper in the console
    Play(play::Args),
    /// Show a replay in the browser, tell it as text, or check it against the rules
    Replay(replay::Args),
    #[command(hide = true)]
    Sandbox(sandbox::Args),
    /// Make or list the interpreters that hosted bots run on
    Runtimes(runtimes::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let words = with_default_command(std::env::args_os().collect());
    let matches = Command::command().get_matches_from(words);
    let outcome = match Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        Command::Admin(args) => admin::run(args),
        // Only the matches know which values were given, and so beat the settings file.
        Command::Serve(_) => serve::run(matches.subcommand().expect("it is `serve`").1),
        Command::Worker(args) => worker::run(args),
        Command::Init(args) => init::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Runtimes(args) => runtimes::run(args),
        Command::Play(args) => play::run(args),
        Command::Agent(args) => agent::run(args),
        Command::Check(args) => check::run(args),
        Command::New(args) => new::run(args),
        Command::Match(args) => tournament::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Bot(args) => bot::run(args),
        Command::Load(args) => load::run(args),
        Command::Sandbox(args) => sandbox::run(args),
    };
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn with_default_command(mut words: Vec<OsString>) -> Vec<OsString> {
    let is_serve_flag =
        |word: &str| word.starts_with("--") && !["--help", "--version"].contains(&word);
    if words.get(1).is_none_or(|first| is_serve_flag(&first.to_string_lossy())) {
        words.insert(words.len().min(1), "serve".into());
    }
    words
}

/// Whoever was reading our output, such as `head`, has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
