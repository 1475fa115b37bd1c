//! What a client of protocol 19.4 costs, beside a native one.
//!
//! Each kind of client roams and fights in the default world, 100 to a room. The old ones stay
//! connected while dead, where the Java client would reconnect.

mod support;

use std::{cell::RefCell, time::Duration};

use anyhow::Result;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress};
use futures::SinkExt;
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;
use serde_json::{Value, json};
use support::{Process, Sample, load_bots, median, verdict};
use tenhertz::internals::load::{BotProtocol, MessageKind, Swarm};
use tenhertz_sdk::{ServerUrl, Socket};
use tenhertz_shared::rogue::{Dir, Pos};
use tokio_tungstenite::tungstenite::Message;

const PASSWORD: &str = "benchmark";

#[derive(clap::Parser)]
struct Flags {
    #[arg(long, default_value_t = 500)]
    bots: usize,
    #[arg(long, default_value_t = 3)]
    repeats: usize,
    #[arg(long, default_value_t = 10)]
    seconds: u64,
}

#[derive(Clone, Copy)]
enum Kind {
    Native { delta: bool },
    Old,
}

const KINDS: [(&str, Kind); 3] = [
    ("native, deltas", Kind::Native { delta: true }),
    ("native, whole views", Kind::Native { delta: false }),
    ("19.4", Kind::Old),
];

fn main() -> Result<()> {
    support::on_the_load_core(run(support::flags()))
}

async fn run(flags: Flags) -> Result<()> {
    println!(
        "| {} clients | µs a bot-tick | against deltas | ticks a second | p99 gap, ms | bytes a tick | moving | fighting |",
        flags.bots
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    let (mut baseline, mut ratio, mut slowest, mut limited) = (None, 0.0, 0.0, false);
    for (name, kind) in KINDS {
        let samples = measure(kind, &flags).await?;
        let typical = |figure: fn(&Sample) -> f64| median(samples.iter().map(figure));
        let cost = typical(Sample::micros_per_tick);
        ratio = cost / *baseline.get_or_insert(cost);
        slowest = samples.iter().map(|s| s.report.ticks_per_second).fold(f64::MAX, f64::min);
        limited |= samples.iter().any(|sample| sample.report.generator_limited);
        println!(
            "| {name} | {cost:.1} | {ratio:.1} × | {slowest:.2} | {:.0} | {:.0} | {:.0} % | {:.0} % |",
            typical(|sample| sample.report.gap_ms.p99),
            typical(|sample| sample.report.bytes_per_tick),
            typical(|sample| sample.report.moving) * 100.0,
            typical(|sample| sample.report.fighting) * 100.0,
        );
    }
    println!("\n19.4 clients at 9.9 ticks a second in every repeat: {}", verdict(slowest >= 9.9));
    println!("At most 2.5 × the cost of a native client with deltas: {}", verdict(ratio <= 2.5));
    if limited {
        println!("The load generator was the limit in at least one repeat.");
    }
    Ok(())
}

async fn measure(kind: Kind, &Flags { bots, repeats, seconds }: &Flags) -> Result<Vec<Sample>> {
    let server = Process::tenhertz(&["--round", "1h"])?;
    let swarm = match kind {
        Kind::Native { delta } => load_bots(&server, bots, delta).await?,
        Kind::Old => {
            let registered = (0..bots).map(|index| OldBot::register(&server, index));
            Swarm::gather(registered.collect::<Result<_>>()?).await?
        }
    };
    let period = Duration::from_secs(seconds);
    // Time for the crowd to spread out from town.
    tokio::time::sleep(period).await;
    let mut samples = Vec::new();
    for _ in 0..repeats {
        samples.push(Sample::take(&server, &swarm, period).await);
    }
    Ok(samples)
}

/// It goes for the nearest monster, and turns aside for a while when it is blocked.
struct OldBot {
    url: ServerUrl,
    name: String,
    rng: ChaCha8Rng,
    actions: u64,
    pos: Pos,
    heading: Dir,
    detour: u32,
    struck: bool,
}

/// As much of a frame as the bot reads.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    self_state: SelfState,
    world_state: WorldState,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SelfState {
    player_id: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorldState {
    visible_creatures: Vec<Creature>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Creature {
    creature_id: u32,
    player: bool,
    position: Pos,
    curr_hp: i32,
}

impl OldBot {
    fn register(server: &Process, index: usize) -> Result<Self> {
        let name = format!("old{index}");
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let account = json!({ "username": name, "password": PASSWORD });
        agent.put(server.url(&format!("/database/user/name/{name}"))).send_json(account)?;
        Ok(Self {
            url: server.url("").parse()?,
            name,
            rng: ChaCha8Rng::seed_from_u64(index as u64),
            actions: 0,
            pos: Pos::default(),
            heading: Dir::North,
            detour: 0,
            struck: false,
        })
    }

    fn choose(&mut self, creatures: &[Creature]) -> Value {
        let monsters = creatures.iter().filter(|creature| !creature.player && creature.curr_hp > 0);
        match monsters.min_by_key(|monster| monster.position.distance(self.pos)) {
            Some(prey) if prey.position.distance(self.pos) <= 1 => {
                return json!({ "type": "JsonCombatAction", "targetCreatureId": prey.creature_id });
            }
            _ if self.detour > 0 => self.detour -= 1,
            Some(prey) => {
                let left = |dir: &Dir| self.pos.step(*dir).distance(prey.position);
                self.heading = Dir::ALL.into_iter().min_by_key(left).unwrap_or(self.heading);
            }
            None => {}
        }
        json!({ "type": "JsonStepAction", "destination": self.pos.step(self.heading) })
    }

    fn play(&mut self, frame: &Frame, replies: &mut Vec<Message>) -> MessageKind {
        let creatures = &frame.world_state.visible_creatures;
        let Some(me) = creatures.iter().find(|c| c.creature_id == frame.self_state.player_id)
        else {
            return MessageKind::Refused("a frame lacks its own player".into());
        };
        let moved = std::mem::replace(&mut self.pos, me.position) != me.position;
        let action = self.choose(creatures);
        replies.push(deflate(
            json!({ "type": "JsonActionMessage", "messageId": self.actions, "action": action }),
        ));
        self.actions += 1;
        MessageKind::Tick { moved, fought: std::mem::take(&mut self.struck) }
    }
}

impl BotProtocol for OldBot {
    async fn connect(&mut self) -> Result<Socket> {
        let mut socket = self.url.connect().await?;
        let connect = json!({
            "type": "ClientConnect", "uuid": self.name, "username": self.name, "password": PASSWORD,
            "clientVersion": "19.4", "initialConnect": true,
        });
        socket.send(deflate(connect)).await?;
        Ok(socket)
    }

    fn on_message(&mut self, message: &Message, replies: &mut Vec<Message>) -> MessageKind {
        let json = inflate(&message.clone().into_data());
        if json.starts_with(r#"{"type":"JsonFrameUpdate""#) {
            return self.play(&serde_json::from_str(&json).expect("a frame"), replies);
        }
        self.struck |= json.contains(r#""result":"HIT""#) || json.contains(r#""result":"MISS""#);
        if json.contains(r#""failReason":"BLOCKED""#) {
            (self.heading, self.detour) = (*Dir::ALL.choose(&mut self.rng).expect("four ways"), 5);
        }
        if json.contains(r#""connectResult":"FAIL"#) {
            MessageKind::Refused(json)
        } else {
            MessageKind::Other
        }
    }
}

thread_local! {
    static DEFLATER: RefCell<Compress> = RefCell::new(Compress::new(Compression::fast(), true));
    static INFLATER: RefCell<(Decompress, Vec<u8>)> = RefCell::new((Decompress::new(true), vec![0; 1 << 20]));
}

fn deflate(message: Value) -> Message {
    let mut payload = Vec::with_capacity(512);
    DEFLATER.with_borrow_mut(|deflater| {
        deflater.reset();
        let json = message.to_string();
        deflater
            .compress_vec(json.as_bytes(), &mut payload, FlushCompress::Finish)
            .expect("it fits");
    });
    Message::binary(payload)
}

fn inflate(payload: &[u8]) -> String {
    INFLATER.with_borrow_mut(|(inflater, json)| {
        inflater.reset(true);
        inflater.decompress(payload, json, FlushDecompress::Finish).expect("a zlib stream");
        str::from_utf8(&json[..inflater.total_out() as usize]).expect("ASCII").to_owned()
    })
}
