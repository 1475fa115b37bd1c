//! Plays one line-up on many seeds, on every core.

use std::{
    num::NonZero,
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

use serde_json::value::RawValue;
use tenhertz_sdk::{
    Bot, Context, Error, Update, bots,
    rogue::{Pos, RuleSet},
    shared::{game::Game, rogue::Rogue, wire::Start},
};

use crate::rounds;

pub const GREEDY: &str = "expert that does not plan";
pub const UNAWARE: &str = "expert that ignores other players";

pub struct Experiment {
    rogue: Rogue,
    pub rules: RuleSet,
    seeds: Range<u64>,
}

/// How one seat did in one round.
pub struct Played {
    pub score: f64,
    pub start: Pos,
    /// For each tick, the time to take in the view and choose an action.
    pub thinking: Vec<Duration>,
}

impl Experiment {
    pub fn new(rules: RuleSet, seeds: Range<u64>) -> Self {
        Self { rogue: rounds::rogue(3_000), rules, seeds }
    }

    /// By seed, and then by seat.
    pub fn play(&self, line_up: &[&str]) -> Vec<Vec<Played>> {
        let next = AtomicU64::new(self.seeds.start);
        let work = || {
            let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let seeds = seeds.take_while(|seed| self.seeds.contains(seed));
            seeds.map(|seed| (seed, self.play_round(line_up, seed))).collect::<Vec<_>>()
        };
        let mut rounds: Vec<_> = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
        });
        rounds.sort_by_key(|(seed, _)| *seed);
        rounds.into_iter().map(|(_, seats)| seats).collect()
    }

    fn play_round(&self, line_up: &[&str], seed: u64) -> Vec<Played> {
        let mut round = rounds::new_round(&self.rogue, self.rules, seed, line_up.len());
        let starts: Vec<_> = round.frame().players().iter().map(|it| it.body.pos).collect();
        let seat = |(&name, seat): (&&str, u64)| {
            let bot = match name {
                GREEDY => bots::rogue_expert(false, true),
                UNAWARE => bots::rogue_expert(true, false),
                _ => bots::make("rogue", name, seed.wrapping_mul(8) + seat).expect("a bundled bot"),
            };
            rounds::started(&self.rogue, Timed { bot, thinking: Vec::new() }, round.setup())
        };
        let mut clients: Vec<_> = line_up.iter().zip(0..).map(seat).collect();
        let scores = rounds::play(&mut round, &mut clients);
        let seats = scores.into_iter().zip(starts).zip(&clients);
        let played = |((score, start), client): ((i64, Pos), &tenhertz_sdk::Client<Timed>)| {
            Played { score: score as f64, start, thinking: client.bot().thinking.clone() }
        };
        seats.map(played).collect()
    }
}

struct Timed {
    bot: Box<dyn Bot>,
    thinking: Vec<Duration>,
}

impl Bot for Timed {
    fn game(&self) -> &str {
        self.bot.game()
    }

    fn start(&mut self, start: &Start, map: Option<&str>) -> Result<(), Error> {
        self.bot.start(start, map)
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        let began = Instant::now();
        self.bot.see(update)?;
        self.thinking.push(began.elapsed());
        Ok(())
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        let began = Instant::now();
        let action = self.bot.think(context);
        *self.thinking.last_mut()? += began.elapsed();
        action
    }
}
