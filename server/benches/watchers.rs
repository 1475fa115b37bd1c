//! What watchers add to the server's CPU.

mod support;

use std::time::Duration;

use anyhow::Result;
use support::{ADMIN_TOKEN, Process, Sample, load_bots, median, verdict};
use tenhertz::internals::load::{BotProtocol, MessageKind, Swarm};
use tenhertz_sdk::Socket;
use tokio_tungstenite::tungstenite::Message;

const PLAYERS: usize = 100;
const WATCHERS: usize = 50;

#[derive(clap::Parser)]
struct Flags {
    #[arg(long, default_value_t = 5)]
    repeats: usize,
    #[arg(long, default_value_t = 5)]
    seconds: u64,
}

/// It asks for what the viewer's page does, as the admin, who is sent the most.
struct Watcher(String);

impl BotProtocol for Watcher {
    async fn connect(&mut self) -> Result<Socket> {
        Ok(tokio_tungstenite::connect_async(&self.0).await?.0)
    }

    fn on_message(&mut self, message: &Message, _: &mut Vec<Message>) -> MessageKind {
        match message.to_text() {
            Ok(text) if text.starts_with(r#"{"type":"tick""#) => {
                MessageKind::Tick { moved: false, fought: false }
            }
            _ => MessageKind::Other,
        }
    }
}

fn main() -> Result<()> {
    support::on_the_load_core(run(support::flags()))
}

async fn run(Flags { repeats, seconds }: Flags) -> Result<()> {
    let server = Process::tenhertz(&["--round", "1h"])?;
    let players = load_bots(&server, PLAYERS, true).await?;
    let url = format!("ws://{}/api/browser?token={ADMIN_TOKEN}&delta=true", server.address);
    let period = Duration::from_secs(seconds);
    tokio::time::sleep(period).await;

    let (mut alone, mut watched) = (Vec::new(), Vec::new());
    for _ in 0..repeats {
        alone.push(Sample::take(&server, &players, period).await.share_of_a_core());
        let watchers = Swarm::gather((0..WATCHERS).map(|_| Watcher(url.clone())).collect()).await?;
        let sample = Sample::take(&server, &watchers, period).await;
        let (rate, bytes) = (sample.report.ticks_per_second, sample.report.bytes_per_tick);
        eprintln!("watchers got {rate:.2} ticks a second, of {bytes:.0} bytes");
        watched.push(sample.share_of_a_core());
        watchers.stop().await;
    }
    let (alone, watched) = (median(alone) * 100.0, median(watched) * 100.0);
    let added = (watched / alone - 1.0) * 100.0;
    println!("{PLAYERS} players: {alone:.2} % of a core; with {WATCHERS} watchers: {watched:.2} %");
    println!("watchers add {added:.0} %; under 25 %: {}", verdict(added < 25.0));
    Ok(())
}
