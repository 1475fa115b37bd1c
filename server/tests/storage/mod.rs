//! What a real server keeps, and the routes and commands that show and manage it.

mod admin;
mod corrections;
mod crashes;
mod credentials;
mod fairness;
mod faults;
mod pages;
mod postgres_tls;
mod results;
mod roster;
mod upgrades;

use std::path::Path;

use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::{ADMIN_TOKEN, Client, Server, request};

const LOCKSTEP: &[&str] = &["--pace", "lockstep"];

/// Plays tic-tac-toe, always in the first free cell, so that whoever starts wins. Returns `end`, or
/// nothing if the server goes away.
pub fn play(client: &mut Client, mut join: Value) -> Option<Value> {
    let send = |client: &mut Client, message: Value| {
        client.socket.send(Message::text(message.to_string())).ok()
    };
    (join["type"], join["game"]) = ("join".into(), "tictactoe".into());
    send(client, join)?;
    loop {
        let message = client.try_recv()?;
        assert_ne!(message["type"], "error", "{message}");
        if message["type"] == "end" {
            return Some(message);
        }
        if message["your_turn"] == true {
            let rows = message["view"]["board"].as_array().unwrap().iter().enumerate();
            let free = |(row, text): (usize, &Value)| Some((row, text.as_str()?.find('.')?));
            let (row, col) = rows.filter_map(free).next().unwrap();
            let action = json!({ "do": "mark", "row": row, "col": col });
            send(client, json!({ "type": "act", "tick": message["tick"], "action": action }))?;
        }
    }
}

/// One whole match between two clients, who both send `join`. Returns its `end`.
pub fn duel(one: &mut Client, other: &mut Client, join: Value) -> Value {
    std::thread::scope(|scope| {
        scope.spawn(|| play(other, join.clone()).unwrap());
        play(one, join.clone()).unwrap()
    })
}

fn id(end: &Value) -> &str {
    end["match"].as_str().unwrap()
}

fn entries(server: &Server, query: &str) -> Vec<Value> {
    let board = server.get(&format!("/api/leaderboard?{query}")).json();
    board["entries"].as_array().unwrap_or_else(|| panic!("{board}")).clone()
}

/// Each of `rows`' `field`s.
fn column(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}

/// The code of the error that answers `hello`.
fn refusal_of(server: &Server, hello: Value) -> Value {
    let mut client = server.connect();
    client.send_hello(hello);
    client.expect("error")["code"].take()
}

/// Another program's connection to a SQLite file.
struct Sqlite {
    connection: SqliteConnection,
    runtime: tokio::runtime::Runtime,
}

impl Sqlite {
    fn open(path: &Path) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let options = SqliteConnectOptions::new().filename(path).create_if_missing(true);
        let options = options.busy_timeout(crate::harness::WAIT_TIMEOUT);
        Self {
            connection: runtime.block_on(SqliteConnection::connect_with(&options)).unwrap(),
            runtime,
        }
    }

    /// Runs statements, and returns the text in the first column of their rows.
    fn run(&mut self, sql: &'static str) -> Vec<String> {
        let rows = self.runtime.block_on(sqlx::raw_sql(sql).fetch_all(&mut self.connection));
        rows.unwrap().iter().map(|row| sqlx::Row::get(row, 0)).collect()
    }
}

/// The match that `end` ended, once it is stored. On a busy machine `end` may come first.
fn stored(server: &Server, end: Value) -> Value {
    let path = format!("/api/matches/{}", id(&end));
    crate::harness::eventually("the result", || {
        Some(server.get(&path)).filter(|reply| reply.status == 200)
    })
    .json()
}
