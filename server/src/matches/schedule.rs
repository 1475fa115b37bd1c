//! Who plays each game, in which seats and from which seed. All of it follows from the arguments.

use std::ops::Range;

use anyhow::ensure;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tenhertz_shared::game::Seating;

use super::draw::{Draw, GroupSize, History};

/// A batch of turn-based games is at least this long, so that starting a process costs little.
const BATCH_GAMES_MIN: usize = 50;

/// Each draw depends on those before it, so all are made at the start.
const DRAWN_GAMES_MAX: usize = 1000;

pub(crate) struct Schedule {
    pub games: usize,
    pub seed: u64,
    seating: Seating,
    /// Each set of contenders that meets.
    groups: Vec<Vec<usize>>,
    /// The groups of each game, if they are drawn as a stage's are.
    draws: Option<Vec<Draw>>,
}

/// One match of a game. A solo game has one for each contender, on the same board.
pub(super) struct Fixture {
    /// From 0.
    pub game: usize,
    pub seed: u64,
    /// By seat: a contender, and a seed for its own chance.
    pub seats: Vec<(usize, u64)>,
}

impl Schedule {
    /// `games` in all or, if none is given, enough whole cycles to tell most bots apart.
    pub fn new(
        seating: Seating,
        contenders: usize,
        games: Option<usize>,
        seed: u64,
    ) -> anyhow::Result<Self> {
        let (seats, usual) = match seating {
            Seating::Open { .. } => (contenders, 20),
            Seating::Fixed(1) => (contenders, 100),
            Seating::Fixed(seats) => (seats, 100_usize),
        };
        ensure!(contenders >= seats, "this game seats {seats}, so name at least {seats} bots");
        let mut schedule =
            Self { games: 0, seed, seating, groups: subsets(0..contenders, seats), draws: None };
        schedule.games = games.unwrap_or(usual.next_multiple_of(schedule.cycle()));
        Ok(schedule)
    }

    /// Makes each game a round of a stage, in which groups of at most `seats` play from one seed.
    pub fn in_groups(mut self, seats: usize) -> anyhow::Result<Self> {
        ensure!(matches!(self.seating, Seating::Open { .. }), "only a world takes --seats");
        ensure!(
            self.games <= DRAWN_GAMES_MAX,
            "with --seats, --games is at most {DRAWN_GAMES_MAX}"
        );
        let all = &self.groups[0];
        ensure!(all.len() >= 2, "with --seats, name at least 2 bots");
        let mut history = History::new(all.len());
        let next = |_| {
            let draw = history.draw(all, GroupSize::AtMost(seats), self.seed);
            history.add(&draw);
            draw
        };
        self.draws = Some((0..self.games).map(next).collect());
        Ok(self)
    }

    pub fn is_in_groups(&self) -> bool {
        self.draws.is_some()
    }

    pub fn is_solo(&self) -> bool {
        self.seating == Seating::Fixed(1)
    }

    /// The games after which every group has met in every rotation of its seats.
    pub fn cycle(&self) -> usize {
        if self.is_solo() { 1 } else { self.groups.len() * self.groups[0].len() }
    }

    /// Whether some contenders have to sit out each game.
    pub fn is_round_robin(&self) -> bool {
        self.groups.len() > 1
    }

    /// The games that one set of processes plays in a row. They are cut without regard to the
    /// number of cores, so that a bot which keeps state meets the same games on any machine.
    ///
    /// Every round of a world gets new processes. Its bots do not `join` again, so nothing would
    /// tell an answer to one round's last tick from an answer to the next round's first.
    pub(super) fn batch(&self, index: usize, has_commands: bool) -> Option<Range<usize>> {
        let length = match self.seating {
            // More games make batches both longer, for fewer starts, and more, for more cores.
            Seating::Fixed(_) if has_commands => BATCH_GAMES_MIN.max(4 * self.games.isqrt()),
            _ => 1,
        };
        let first = index * length;
        (first < self.games).then(|| first..self.games.min(first + length))
    }

    pub(super) fn fixtures(&self, game: usize) -> Vec<Fixture> {
        let mut rng = seeds(self.seed, game);
        let (seed, mut group) = (rng.next_u64(), self.groups[game % self.groups.len()].clone());
        if self.is_solo() {
            let own_seed = rng.next_u64();
            return group
                .into_iter()
                .map(|who| Fixture { game, seed, seats: vec![(who, own_seed)] })
                .collect();
        }
        let rotation = game / self.groups.len() % group.len();
        group.rotate_left(rotation);
        let groups = self.draws.as_ref().map_or(vec![group], |draws| draws[game].groups.clone());
        let fixture = |group: Vec<usize>| Fixture {
            game,
            seed,
            seats: group.into_iter().map(|who| (who, rng.next_u64())).collect(),
        };
        groups.into_iter().map(fixture).collect()
    }
}

/// A game's seeds: first the match's, then each seat's own.
fn seeds(seed: u64, game: usize) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(game as u64);
    rng
}

/// The match's seed, and each seat's own, in game 1 of `tenhertz match --seed SEED`.
pub(crate) fn first_game_seeds(seed: u64, seats: usize) -> (u64, Vec<u64>) {
    let mut rng = seeds(seed, 0);
    (rng.next_u64(), (0..seats).map(|_| rng.next_u64()).collect())
}

/// Every way to choose `size` of `pool`.
fn subsets(pool: Range<usize>, size: usize) -> Vec<Vec<usize>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let firsts = pool.start..(pool.end + 1).saturating_sub(size);
    let beginning_with = |first: usize| {
        let rests = subsets(first + 1..pool.end, size - 1).into_iter();
        rests.map(move |rest| [vec![first], rest].concat())
    };
    firsts.flat_map(beginning_with).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn seatings(schedule: &Schedule) -> Vec<Vec<usize>> {
        let fixtures = (0..schedule.games).flat_map(|game| schedule.fixtures(game));
        fixtures.map(|fixture| fixture.seats.iter().map(|(who, _)| *who).collect()).collect()
    }

    #[test]
    fn a_cycle_seats_every_pair_both_ways() {
        let schedule = Schedule::new(Seating::Fixed(2), 3, Some(6), 1).unwrap();
        assert_eq!(seatings(&schedule), [[0, 1], [0, 2], [1, 2], [1, 0], [2, 0], [2, 1]]);
        assert_eq!(Schedule::new(Seating::Fixed(2), 3, None, 1).unwrap().games, 102);
    }

    #[test]
    fn a_world_seats_everyone_and_rotates() {
        let schedule = Schedule::new(Seating::Open { rated_ticks: 1 }, 3, Some(3), 1).unwrap();
        assert_eq!(seatings(&schedule), [[0, 1, 2], [1, 2, 0], [2, 0, 1]]);
    }

    #[test]
    fn groups_share_a_seed_and_change_from_game_to_game() {
        let schedule = Schedule::new(Seating::Open { rated_ticks: 1 }, 4, Some(3), 1).unwrap();
        let schedule = schedule.in_groups(2).unwrap();
        let pairs: BTreeSet<_> = seatings(&schedule).into_iter().map(BTreeSet::from_iter).collect();
        assert_eq!(pairs.len(), 6);
        let [first, second] = &schedule.fixtures(0)[..] else { panic!("two groups") };
        assert_eq!(first.seed, second.seed);
    }

    #[test]
    fn solo_players_share_each_board_and_no_board_repeats() {
        let schedule = Schedule::new(Seating::Fixed(1), 2, None, 1).unwrap();
        let mut seeds = BTreeSet::new();
        for game in 0..schedule.games {
            let [first, second] = &schedule.fixtures(game)[..] else { panic!("two fixtures") };
            assert_eq!((first.seed, first.seats[0].0, second.seats[0].0), (second.seed, 0, 1));
            assert!(seeds.insert(first.seed));
        }
    }

    #[test]
    fn the_first_games_seeds_need_no_schedule() {
        let world = Seating::Open { rated_ticks: 1 };
        for (seating, seats) in [(Seating::Fixed(1), 1), (Seating::Fixed(2), 2), (world, 5)] {
            let first = Schedule::new(seating, seats, Some(1), 7).unwrap().fixtures(0).remove(0);
            let (seed, own) = first_game_seeds(7, seats);
            assert_eq!((first.seed, first.seats), (seed, own.into_iter().enumerate().collect()));
        }
    }

    #[test]
    fn batches_cover_each_game_once() {
        for games in [1, 50, 51, 1000, 1001] {
            let schedule = Schedule::new(Seating::Fixed(2), 2, Some(games), 1).unwrap();
            assert!((0..).map_while(|index| schedule.batch(index, true)).flatten().eq(0..games));
        }
    }
}
