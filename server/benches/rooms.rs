//! The loop's tick with thousands of tic-tac-toe rooms in play beside a full rogue world.

mod support;

use std::time::Duration;

use anyhow::Result;
use support::{Process, TicTacToe, brawlers, median, verdict};

#[derive(clap::Parser)]
struct Flags {
    /// Matches to keep in play
    #[arg(long, default_value_t = 2000)]
    rooms: usize,
    #[arg(long, default_value_t = 30)]
    seconds: u64,
}

fn main() -> Result<()> {
    support::on_the_load_core(run(support::flags()))
}

async fn run(Flags { rooms, seconds }: Flags) -> Result<()> {
    // Thousands of results a second are stored meanwhile, so the server may use both cores.
    let server = Process::tenhertz_on("0,1", &["--max-load", "100"])?;
    let world = brawlers(&server, 100, true).await?;
    // A quarter more players than seats, since some are always between matches.
    let players = TicTacToe::swarm(&server, rooms * 5 / 2).await?;
    tokio::time::sleep(Duration::from_secs(3)).await;

    let period = Duration::from_secs(seconds);
    let before = server.tick_times().await?;
    let stored = server.metric("tenhertz_results_stored_total").await?;
    let count_rooms = async {
        let mut counts = Vec::new();
        for _ in 0..seconds {
            counts.push(server.metric("tenhertz_rooms").await?);
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        anyhow::Ok(median(counts))
    };
    let (rogue, marks, open) =
        tokio::join!(world.measure(period), players.measure(period), count_rooms);
    let times = server.tick_times().await?.since(&before);
    let stored = server.metric("tenhertz_results_stored_total").await? - stored;

    let (open, p50, p99) = (open?, times.at_most(0.5), times.at_most(0.99));
    println!("rooms open (median)   {open}, with {} of {} players", marks.playing, marks.bots);
    println!("moves a second        {:.0}", marks.moving * marks.ticks as f64 / marks.seconds);
    println!("results a second      {:.0}", stored / marks.seconds);
    println!("rogue ticks a second  {:.2}", rogue.ticks_per_second);
    println!("the loop's tick       median at most {p50} ms, 99 % at most {p99} ms");
    println!("under 20 ms with {rooms} rooms: {}", verdict(p99 <= 20.0 && open >= rooms as f64));
    Ok(())
}
