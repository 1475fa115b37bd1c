//! How far apart a stage's entrants see each round begin.

mod support;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures::{SinkExt, StreamExt, future::try_join_all};
use serde_json::{Value, json};
use support::{ADMIN_TOKEN, Process, verdict};
use tenhertz_sdk::{ServerUrl, Socket};

#[derive(clap::Parser)]
struct Flags {
    #[arg(long, default_value_t = 150)]
    entrants: usize,
    #[arg(long, default_value_t = 10)]
    rounds: usize,
}

/// When one entrant got the first tick of a round, and the last.
type Round = [Instant; 2];

const ROUND_TICKS: u32 = 30;

fn main() -> Result<()> {
    support::on_the_load_core(run(support::flags()))
}

async fn run(Flags { entrants, rounds }: Flags) -> Result<()> {
    let server = Process::tenhertz(&["--pause", "1s", "--max-load", "100"])?;
    let url: ServerUrl = server.url("").parse()?;
    let sockets = try_join_all((0..entrants).map(|index| enter(&url, index))).await?;
    let options = json!({ "round_ticks": ROUND_TICKS });
    admin(&server, "stage", json!({ "name": "heats", "rounds": rounds, "options": options }))?;
    admin(&server, "start", json!({ "name": "heats" }))?;
    let seen = try_join_all(sockets.into_iter().map(|socket| play(socket, rounds))).await?;

    println!("| round | first to last entrant | as a share of a tick | within one tick |");
    println!("| --- | --- | --- | --- |");
    for round in 0..rounds {
        let firsts = || seen.iter().map(|entrant| entrant[round][0]);
        let spread = firsts().max().zip(firsts().min()).map(|(last, first)| last - first);
        let (spread, [first, last]) = (spread.context("no entrants")?, seen[0][round]);
        let share = spread.div_duration_f64((last - first) / ROUND_TICKS);
        println!("| {} | {spread:.1?} | {share:.2} | {} |", round + 1, verdict(share < 1.0));
    }
    Ok(())
}

fn admin(server: &Process, action: &str, body: Value) -> Result<()> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let request = agent.post(server.url(&format!("/api/admin/{action}")));
    request.header("authorization", format!("Bearer {ADMIN_TOKEN}")).send_json(body)?;
    Ok(())
}

async fn enter(url: &ServerUrl, index: usize) -> Result<Socket> {
    let mut socket = url.connect().await?;
    let hello = json!({
        "type": "hello", "protocol": 1, "name": format!("team{index}"), "password": "secret",
        "delta": true,
    });
    socket.send(hello.to_string().into()).await?;
    let welcome = loop {
        let message = socket.next().await.context("the server closed a connection")??;
        if message.is_text() {
            break message.into_text()?;
        }
    };
    ensure!(welcome.starts_with(r#"{"type":"welcome""#), "{welcome}");
    Ok(socket)
}

async fn play(mut socket: Socket, rounds: usize) -> Result<Vec<Round>> {
    socket.send(r#"{"type":"join","game":"rogue"}"#.into()).await?;
    let (mut seen, mut ticks, mut is_stage) = (Vec::new(), Vec::new(), false);
    while seen.len() < rounds {
        let message = socket.next().await.context("the server closed a connection")??;
        let text = message.to_text().unwrap_or_default();
        match text.split('"').nth(3) {
            Some("start") => (ticks, is_stage) = (Vec::new(), text.contains(r#""stage""#)),
            Some("tick") => {
                ticks.push(Instant::now());
                socket.send(r#"{"type":"act","action":{"do":"step","dir":"east"}}"#.into()).await?;
            }
            Some("end") if is_stage => seen.push([ticks[0], ticks[ticks.len() - 1]]),
            _ => {}
        }
    }
    Ok(seen)
}
