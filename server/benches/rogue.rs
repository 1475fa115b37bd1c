//! The cost of rogue alone, with no sockets: a step, the writing of views, and path search.
//!
//! `cargo bench --bench rogue`. All figures are for the default world, in the middle of a round.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use tenhertz_sdk::rogue::{find_path, find_path_within};
use tenhertz_shared::{
    game::{Audience, Entrant, Frame, Game, Input, Opening, Rules, Seat, Tick},
    rogue::{Action, Dir, Options, Pos, Rogue, RogueFrame, Round, Species, World},
};

/// Long enough for the players to have spread out from the town.
const WARM_UP: Tick = 400;
const RECORDED: Tick = 200;

fn world() -> World {
    let map = include_str!("../../map.txt");
    let monsters = include_str!("../../resources/monsters.json");
    World::parse(map, monsters, include_str!("../../resources/items.json")).unwrap()
}

/// A round in progress and the inputs that follow, so that no bot's thinking is timed.
struct Recording {
    round: Round,
    inputs: Vec<Vec<Input<Action>>>,
}

impl Recording {
    fn new(players: usize) -> Self {
        let entrants = (0..players).map(|n| Entrant::new(format!("player{n}"), None)).collect();
        let opening = Opening::new(1, 0, entrants);
        let mut round = Rogue::new(world(), 3_000).start(&Options::default(), &opening).unwrap();
        let play = |round: &mut Round, tick| {
            let frame = round.frame();
            let act = |seat| Input::Act(seat, decide(&frame, seat, tick));
            let inputs: Vec<_> = (0..players).map(Seat::at).map(act).collect();
            round.step(tick, &inputs, &mut Vec::new());
            inputs
        };
        (1..=WARM_UP).for_each(|tick| drop(play(&mut round, tick)));
        let mut ahead = round.clone();
        let inputs = (1..=RECORDED).map(|tick| play(&mut ahead, WARM_UP + tick)).collect();
        Self { round, inputs }
    }

    /// Plays `ticks` ticks. Returns the time spent making frames, and that spent in `read`.
    fn replay(&self, ticks: u64, mut read: impl FnMut(&RogueFrame)) -> (Duration, Duration) {
        let (mut round, mut outcomes) = (self.round.clone(), Vec::new());
        let (mut stepping, mut reading) = (Duration::ZERO, Duration::ZERO);
        for tick in (0..ticks).map(|count| count % RECORDED) {
            if tick == 0 {
                round = self.round.clone();
                read(&round.frame());
            }
            outcomes.clear();
            let start = Instant::now();
            round.step(WARM_UP + 1 + tick, &self.inputs[tick as usize], &mut outcomes);
            let frame = black_box(round.frame());
            let stepped = Instant::now();
            read(&frame);
            drop(frame);
            stepping += stepped - start;
            reading += stepped.elapsed();
        }
        (stepping, reading)
    }
}

/// Fights and loots what is at hand, and otherwise walks to a far place of its own.
fn decide(frame: &RogueFrame, seat: Seat, tick: Tick) -> Action {
    let (me, window) = (frame.players()[seat.index()].body, frame.window(seat).unwrap());
    let mut monsters =
        frame.creatures_in(window).filter(|b| matches!(b.species, Species::Monster(_)));
    if let Some(foe) = monsters.find(|body| body.is_alive() && body.pos.distance(me.pos) <= 1) {
        return Action::Attack { target: foe.id };
    }
    if let Some(loot) = frame.items_in(window).find(|item| item.pos.distance(me.pos) <= 1) {
        return Action::PickUp { item: loot.id };
    }
    let terrain = frame.world().terrain();
    let errand = (seat.0 as i32 + 1) * (tick as i32 / 150 + 7);
    let goal = Pos::new(errand * 37 % terrain.width(), errand * 59 % terrain.height());
    let next = find_path_within(terrain, me.pos, goal, 150).first().copied();
    let dir = next.and_then(|next| me.pos.dir_to(next)).unwrap_or(Dir::ALL[tick as usize % 4]);
    Action::Step { dir }
}

fn rounds(criterion: &mut Criterion) {
    for players in [2, 100] {
        let recording = Recording::new(players);
        let seats: Vec<_> = (0..players).map(|n| Audience::Player(Seat::at(n))).collect();
        let mut group = criterion.benchmark_group(format!("{players} players"));
        group.throughput(Throughput::Elements(players as u64));
        group.bench_function("step and frame", |bencher| {
            bencher.iter_custom(|ticks| recording.replay(ticks, |_| ()).0);
        });
        for (name, audiences, delta) in [
            ("every player's delta", &seats[..], true),
            ("every player's whole view", &seats[..], false),
            ("the admin's delta", &[Audience::Admin][..], true),
        ] {
            let mut out = Vec::new();
            let mut write = |frame: &RogueFrame| {
                for &audience in audiences {
                    out.clear();
                    if !(delta && frame.write_delta(audience, &mut out)) {
                        frame.write_view(audience, &mut out);
                    }
                    black_box(&out);
                }
            };
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|ticks| recording.replay(ticks, &mut write).1);
            });
        }
    }
}

fn paths(criterion: &mut Criterion) {
    let world = world();
    let terrain = world.terrain();
    let town = terrain.positions().find(|&pos| terrain.tile(pos).town).unwrap();
    let goals: Vec<Pos> = terrain.marked(|tile| tile.loot);
    let mut group = criterion.benchmark_group("from town to a loot tile");
    let mut goals = goals.iter().copied().cycle();
    group.bench_function("find_path", |bencher| {
        bencher.iter(|| find_path(terrain, town, goals.next().unwrap()).unwrap());
    });
    group.bench_function("find_path_within 1000", |bencher| {
        bencher.iter(|| find_path_within(terrain, town, goals.next().unwrap(), 1_000));
    });
}

criterion_group!(benches, rounds, paths);
criterion_main!(benches);
