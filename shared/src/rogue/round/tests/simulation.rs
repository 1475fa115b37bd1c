//! Whole rounds of rough play, with joins, drops and departures, checked on every tick.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde::de::DeserializeOwned;

use super::*;
use crate::{
    game::{Audience, Frame},
    rogue::{ItemClass, Species, View, WatchView},
};

/// A round, and players who fight, loot, wander, blunder, come and go.
struct Mob {
    round: Round,
    frame: RogueFrame,
    chance: Chance,
}

impl Mob {
    fn new(world: &Arc<World>, seed: u64, players: usize) -> Self {
        Self::under(RuleSet::Classic, world, seed, players)
    }

    fn under(rules: RuleSet, world: &Arc<World>, seed: u64, players: usize) -> Self {
        let opening = Opening::new(seed, 0, (0..players).map(entrant).collect());
        let mut round = Round::new(world, rules, 3_000, &opening);
        Self { frame: round.frame(), round, chance: Chance::new(!seed) }
    }

    /// Eight who carry loads, and are hurt. One is about to bank, and the rest stand close by.
    fn at_a_shrine(seed: u64) -> Self {
        let mut mob = Self::under(RuleSet::Shrines, &default_world(), seed, 8);
        let shrine = mob.round.world.terrain().marked(|tile| tile.shrine)[0];
        for seat in mob.seats() {
            mob.round.earn(seat, stats::Source::Monsters, 840);
            let body = &mut mob.round.players[seat.index()].state.body;
            (body.pos, body.hp, body.banking) = (shrine, 20, if seat == ADA { 1_000 } else { 0 });
        }
        mob.round.last_snapshot = None;
        mob.frame = mob.round.frame();
        mob
    }

    fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..self.frame.players().len()).map(Seat::at)
    }

    fn tick(&mut self) {
        let mut inputs: Vec<_> = self.seats().map(|seat| self.input(seat)).collect();
        if self.chance.one_in(50) && self.round.rule_set == RuleSet::Classic {
            inputs.push(Input::Join(Seat::at(inputs.len()), entrant(inputs.len())));
        }
        let mut outcomes = Vec::new();
        self.round.step(self.round.now + 1, &inputs, &mut outcomes);
        let acts = inputs.iter().filter(|input| matches!(input, Input::Act(..)));
        assert_eq!(outcomes.len(), acts.count());
        self.frame = self.round.frame();
    }

    fn input(&mut self, seat: Seat) -> Input<Action> {
        match (self.frame.players()[seat.index()].presence, self.chance.below(200)) {
            (Presence::Playing, 0) => Input::Leave(seat),
            (Presence::Playing, 1) => Input::Connected(seat, false),
            (Presence::Left, ..20) => Input::Join(seat, entrant(seat.index())),
            (Presence::Dropped, ..20) => Input::Connected(seat, true),
            _ => Input::Act(seat, self.action(seat)),
        }
    }

    fn action(&mut self, seat: Seat) -> Action {
        let (me, window) = (&self.frame.players()[seat.index()], self.frame.window(seat).unwrap());
        let near = |pos: Pos, range| pos.distance(me.body.pos) <= range;
        let mut foes =
            self.frame.creatures_in(window).filter(|b| b.id != me.body.id && b.is_alive());
        let (inventory, any) = (me.kit.inventory(), Id(self.chance.below(600) as u32));
        let item = if inventory.is_empty() { any } else { self.chance.pick(inventory).id };
        let loot = self.frame.items_in(window).find(|item| near(item.pos, 1));
        match (self.chance.below(20), foes.find(|body| near(body.pos, 2)), loot) {
            (0, ..) => self.chance.pick(&[
                Action::Drop { item },
                Action::Attack { target: any },
                Action::PickUp { item: any },
                Action::Wait,
            ]),
            (1, ..) => self.chance.pick(&[Action::Equip { item }, Action::Drink { item }]),
            (_, _, Some(loot)) => Action::PickUp { item: loot.id },
            (..15, Some(foe), _) => Action::Attack { target: foe.id },
            (..8, ..) => Action::Step { dir: self.chance.pick(&Dir::ALL) },
            _ => Action::Step { dir: Dir::ALL[(seat.index() + self.round.now as usize / 90) % 4] },
        }
    }

    fn view(&self, audience: Audience) -> Vec<u8> {
        let mut json = Vec::new();
        self.frame.write_view(audience, &mut json);
        json
    }

    fn delta(&self, audience: Audience) -> Option<Vec<u8>> {
        let mut json = Vec::new();
        self.frame.write_delta(audience, &mut json).then_some(json)
    }
}

fn entrant(index: usize) -> Entrant {
    Entrant::new(format!("bot \"{index}\""), Some(index as i64 / 2))
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> T {
    serde_json::from_slice(json)
        .unwrap_or_else(|e| panic!("{e}: {}", String::from_utf8_lossy(json)))
}

/// A small world, wider than a window, where everything is close enough to happen often.
fn crowded_world(town: bool) -> Arc<World> {
    let start = if town { ":" } else { "." };
    let rows =
        [".$..G..#..$.".repeat(8), "...~~..#....".repeat(8), format!("{start}{}", ".".repeat(95))];
    Arc::new(with_our_tables(&(LEGEND.to_owned() + &(rows.join("\n") + "\n").repeat(3))).unwrap())
}

#[test]
fn views_rebuilt_from_deltas_equal_whole_views() {
    // With each, how many kinds of event it must show, so that all of them are tested.
    let mobs = [
        (Mob::new(&default_world(), 1, 8), 0),
        (Mob::new(&crowded_world(true), 1, 6), 8),
        (Mob::at_a_shrine(1), 7),
    ];
    for (mut mob, kinds) in mobs {
        assert_eq!(mob.delta(Audience::Admin), None, "the first frame has no base");
        let mut views: Vec<View> = mob.seats().map(|seat| mob.frame.view(seat).unwrap()).collect();
        let mut watchers =
            [Audience::Public, Audience::Admin].map(|a| (a, mob.frame.watch_view(a)));
        let mut seen = BTreeSet::new();
        for _ in 0..500 {
            mob.tick();
            for seat in mob.seats() {
                let whole = mob.frame.view(seat).unwrap();
                match mob.delta(Audience::Player(seat)) {
                    Some(delta) => views[seat.index()].apply(parse(&delta)).unwrap(),
                    None => views.push(whole.clone()),
                }
                assert_eq!(views[seat.index()], whole, "tick {}", mob.round.now);
                assert_eq!(mob.view(Audience::Player(seat)), serde_json::to_vec(&whole).unwrap());
            }
            for (audience, view) in &mut watchers {
                view.apply(parse(&mob.delta(*audience).unwrap())).unwrap();
                assert_eq!(*view, mob.frame.watch_view(*audience), "tick {}", mob.round.now);
                assert_eq!(mob.view(*audience), serde_json::to_vec(view).unwrap());
                seen.extend(view.events.iter().map(|event| event.what as u8));
            }
        }
        assert!(seen.len() >= kinds, "events seen: {seen:?}");
        let of_loads = [EventKind::Bank, EventKind::DropLoad, EventKind::TakeLoad];
        let is_shrines = mob.round.rule_set == RuleSet::Shrines;
        assert!(
            of_loads.iter().all(|&kind| seen.contains(&(kind as u8)) == is_shrines),
            "{seen:?}"
        );
    }
}

#[test]
fn a_view_holds_exactly_its_window_and_nothing_private_of_others() {
    let world = default_world();
    let mut mob = Mob::new(&world, 2, 12);
    for _ in 0..200 {
        mob.tick();
        let all: WatchView = parse(&mob.view(Audience::Public));
        assert!(all.inventories.is_empty());
        for seat in mob.seats() {
            let json = mob.view(Audience::Player(seat));
            let view: View = parse(&json);
            let (left, top) = ((view.you.x - 40).clamp(0, 96), (view.you.y - 20).clamp(0, 152));
            let inside =
                |p: Pos| (left..left + 80).contains(&p.x) && (top..top + 40).contains(&p.y);
            let creatures = all.creatures.iter().filter(|c| inside(c.pos()) && c.id != view.you.id);
            assert!(view.creatures.iter().eq(creatures));
            assert!(view.items.iter().eq(all.items.iter().filter(|item| inside(item.pos()))));
            assert!(view.events.iter().all(|event| inside(event.pos())));
            let text = String::from_utf8(json).unwrap();
            for private in ["\"inventory\"", "\"equipment\"", "\"effects\"", "\"score\""] {
                assert_eq!(text.matches(private).count(), 1, "{private}");
            }
        }
    }
}

#[test]
fn a_seed_and_inputs_decide_the_round() {
    let world = default_world();
    let play = |seed| {
        let mut mob = Mob::new(&world, seed, 10);
        (0..300).for_each(|_| mob.tick());
        mob.view(Audience::Admin)
    };
    assert!(play(5) == play(5) && play(5) != play(6));
}

#[test]
fn deltas_are_at_most_a_quarter_of_whole_views() {
    let mut mob = Mob::new(&default_world(), 3, 100);
    let (mut deltas, mut views) = (0, 0);
    for _ in 0..300 {
        mob.tick();
        for audience in mob.seats().take(100).map(Audience::Player) {
            deltas += mob.delta(audience).unwrap().len();
            views += mob.view(audience).len();
        }
    }
    assert!(deltas * 4 <= views, "{deltas} bytes of deltas against {views}");
}

fn check_invariants(mob: &Mob, scores: &mut Vec<i64>) {
    let (frame, world) = (&mob.frame, mob.frame.world());
    let (terrain, census) = (world.terrain(), world.census());
    let bodies: Vec<_> = frame.creatures_in(terrain.whole()).collect();
    assert!(bodies.is_sorted_by(|a, b| a.id < b.id));
    for body in &bodies {
        assert!(terrain.is_walkable(body.pos) && (0..=body.max_hp).contains(&body.hp), "{body:?}");
        let walked = frame.creature_before(body.id).filter(|old| old.is_alive());
        assert!(walked.is_none_or(|old| old.pos.distance(body.pos) <= 1), "{body:?} jumped");
    }
    let monsters = bodies.iter().filter(|body| matches!(body.species, Species::Monster(_)));
    assert!(monsters.count() <= census.posts + census.roamers);
    assert!(mob.round.monsters.iter().all(|m| m.body.pos.distance(m.home) <= LEASH));

    let mut ids: Vec<Id> = bodies.iter().map(|body| body.id).collect();
    ids.extend(frame.items_in(terrain.whole()).map(|item| item.id));
    scores.resize(frame.players().len(), 0);
    for (player, score) in frame.players().iter().zip(scores) {
        let worn = player.kit.equipment().map(|(_, item)| item);
        ids.extend(player.kit.inventory().iter().copied().chain(worn.clone()).map(|item| item.id));
        let defence = worn.map(|item| match world.item(item.kind).1.class {
            ItemClass::Armour(armour) => armour.defence,
            _ => 0,
        });
        assert_eq!(player.body.defence, defence.sum::<i32>());
        assert_eq!(player.body.is_alive(), player.revive_in == 0);
        assert!(player.score >= std::mem::replace(score, player.score));
    }
    for seat in mob.seats() {
        let signed = |stat: &Stat| match stat.name {
            "points_dropped" | "points_unbanked" => -stat.value,
            name if name.starts_with("points_from_") => stat.value,
            _ => 0,
        };
        let total: i64 = mob.round.stats(seat).iter().map(signed).sum();
        assert_eq!(total, frame.players()[seat.index()].score, "the sources add up to the score");
    }
    assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len(), "an id is in two places");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn invariants_hold_on_every_tick(seed: u64, players in 1_usize..20, town: bool) {
        let mut mob = Mob::new(&crowded_world(town), seed, players);
        let mut scores = Vec::new();
        for _ in 0..700 {
            mob.tick();
            check_invariants(&mob, &mut scores);
        }
    }

    #[test]
    fn invariants_hold_under_shrines(seed: u64) {
        let (mut mob, mut scores) = (Mob::at_a_shrine(seed), Vec::new());
        for _ in 0..300 {
            mob.tick();
            check_invariants(&mob, &mut scores);
        }
    }
}
