//! The loop's tick with thousands of tic-tac-toe rooms in play beside a full rogue world.

mod support;

use std::time::Duration;

use anyhow::Result;
use futures::{SinkExt, StreamExt};
use support::{Process, TicTacToe, load_bots, median, verdict};
use tenhertz::internals::load::{BotProtocol, MessageKind};
use tenhertz_sdk::Socket;
use tokio::{task::JoinSet, time::sleep};

#[derive(clap::Parser)]
struct Flags {
    /// Matches to keep in play
    #[arg(long, default_value_t = 2000)]
    rooms: usize,
    /// The longest that a player thinks about a move, in milliseconds; each is a run
    #[arg(long, value_delimiter = ',', default_value = "1000,0")]
    think: Vec<u64>,
    #[arg(long, default_value_t = 20)]
    seconds: u64,
}

fn main() -> Result<()> {
    let flags: Flags = support::flags();
    println!(
        "| thinking | rooms | results a second | rogue ticks a second | median tick | p99 tick | under 20 ms |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    flags.think.iter().try_for_each(|&think| support::on_the_load_core(run(&flags, think)))
}

async fn run(&Flags { rooms, seconds, .. }: &Flags, think: u64) -> Result<()> {
    // Results and replays are being stored meanwhile, so the server may use both cores.
    let server = Process::tenhertz_on("0,1", &["--max-load", "100"])?;
    let world = load_bots(&server, 100, true).await?;
    // More players than seats, since some are always between matches.
    let mut players = JoinSet::new();
    for index in 0..rooms * 11 / 4 {
        let mut player = TicTacToe::new(&server, index)?;
        let socket = player.connect().await?;
        players.spawn(play(player, socket, Duration::from_millis(index as u64 * 7 % (think + 1))));
    }
    sleep(Duration::from_secs(3)).await;

    let before = server.tick_times().await?;
    let stored = server.metric("tenhertz_results_stored_total").await?;
    let count_rooms = async {
        let mut counts = Vec::new();
        for _ in 0..seconds {
            counts.push(server.metric("tenhertz_rooms").await?);
            sleep(Duration::from_secs(1)).await;
        }
        anyhow::Ok(median(counts))
    };
    let (rogue, open) = tokio::join!(world.measure(Duration::from_secs(seconds)), count_rooms);
    let times = server.tick_times().await?.since(&before);
    let stored = server.metric("tenhertz_results_stored_total").await? - stored;
    anyhow::ensure!(players.try_join_next().is_none(), "a player lost its connection");

    let (open, p50, p99) = (open?, times.at_most(0.5), times.at_most(0.99));
    println!(
        "| up to {think} ms | {open:.0} | {:.0} | {:.2} | at most {p50} ms | at most {p99} ms | {} |",
        stored / rogue.seconds,
        rogue.ticks_per_second,
        verdict(p99 <= 20.0 && open >= rooms as f64)
    );
    Ok(())
}

/// Returns only if the connection fails.
async fn play(mut player: TicTacToe, mut socket: Socket, think: Duration) -> Result<()> {
    let mut replies = Vec::new();
    while let Some(message) = socket.next().await {
        let kind = player.on_message(&message?, &mut replies);
        if matches!(kind, MessageKind::Tick { moved: true, .. }) && !think.is_zero() {
            sleep(think).await;
        }
        for reply in replies.drain(..) {
            socket.send(reply).await?;
        }
    }
    Ok(())
}
