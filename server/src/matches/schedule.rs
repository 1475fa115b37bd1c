//! Who plays each game, in which seats and from which seed. All of it follows from the arguments.

use std::ops::{Range, RangeInclusive};

use anyhow::{bail, ensure};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use tenhertz_shared::game::Plan;

use super::draw::{Draw, GroupSize, History};

/// A batch of turn-based games is at least this long, so that starting a process costs little.
const BATCH_GAMES_MIN: usize = 50;

/// Each draw depends on those before it, so all are made at the start.
const DRAWN_GAMES_MAX: usize = 1000;

/// Where a paired test gives up, unless it is told otherwise.
const PAIRED_GAMES: usize = 1000;

pub(crate) struct Schedule {
    /// A paired test may stop sooner.
    pub games: usize,
    pub seed: u64,
    is_solo: bool,
    is_round: bool,
    lineup: Lineup,
}

enum Lineup {
    /// Each set of contenders that meets. They take turns.
    Groups(Vec<Vec<usize>>),
    /// The groups of each game, drawn as a stage's are.
    Drawn(Vec<Draw>),
    /// The first `copies` contenders are the new version, and the next as many the old one. Each
    /// version meets the same `opponents` of the `field`, in a match of its own.
    Paired { copies: usize, field: Range<usize>, opponents: usize },
}

/// One match of a game. A solo game has one for each contender, on the same board.
pub(super) struct Fixture {
    /// From 0.
    pub game: usize,
    pub seed: u64,
    /// By seat: a contender, and a seed for its own chance.
    pub seats: Vec<(usize, u64)>,
    /// In a paired test, the first contender of the version that plays this match.
    pub version: Option<usize>,
}

impl Schedule {
    /// `games` in all or, if none is given, enough whole cycles to tell most bots apart.
    ///
    /// With `most`, or with more contenders than a match of several sizes can seat, each game is a
    /// round of a stage, in which groups of at most that many play from one seed.
    pub fn new(
        plan: &Plan,
        contenders: usize,
        most: Option<usize>,
        games: Option<usize>,
        seed: u64,
    ) -> anyhow::Result<Self> {
        let (least, limit) = seat_limits(plan);
        ensure!(contenders >= least, too_few(plan, "name", least - contenders, least));
        let seats = if least == limit && least > 1 { least } else { contenders };
        let lineup = Lineup::Groups(subsets(0..contenders, seats));
        let mut schedule = Self::with(plan, lineup, 0, seed);
        let usual: usize = if schedule.is_round { 20 } else { 100 };
        schedule.games = games.unwrap_or(usual.next_multiple_of(schedule.cycle()));
        if let Some(most) = most.or((least < limit && contenders > limit).then_some(limit)) {
            schedule.lineup = Lineup::Drawn(schedule.draws(plan, contenders, most)?);
        }
        Ok(schedule)
    }

    /// A test of two versions with these numbers of `copies`, against the other `contenders`.
    pub fn paired(
        plan: &Plan,
        copies: [usize; 2],
        contenders: usize,
        games: Option<usize>,
        seed: u64,
    ) -> anyhow::Result<Self> {
        let ([copies, of_old], (least, limit)) = (copies, seat_limits(plan));
        ensure!(copies == of_old, "with --field, give both versions the same number of copies");
        let field = 2 * copies..contenders;
        ensure!(copies <= limit, "this game seats {limit}, so {copies} copies cannot play in it");
        if copies == limit && !field.is_empty() {
            bail!("this game has no seat left for an opponent, so put nothing after --field");
        }
        if let Some(missing @ 1..) = least.checked_sub(copies + field.len()) {
            bail!(too_few(plan, "give --field", missing, least - copies));
        }
        let lineup = Lineup::Paired { copies, opponents: field.len().min(limit - copies), field };
        Ok(Self::with(plan, lineup, games.unwrap_or(PAIRED_GAMES), seed))
    }

    fn with(plan: &Plan, lineup: Lineup, games: usize, seed: u64) -> Self {
        let is_round = plan.length.is_some() || plan.seats().is_none();
        Self { games, seed, is_solo: plan.seats() == Some(1..=1), is_round, lineup }
    }

    fn draws(&self, plan: &Plan, contenders: usize, most: usize) -> anyhow::Result<Vec<Draw>> {
        let (least, limit) = seat_limits(plan);
        ensure!(least < limit, "this game always seats {least}, so leave out --seats");
        ensure!(
            (least..=limit).contains(&most),
            "in this game, --seats is from {least} to {limit}"
        );
        ensure!(contenders >= 2, "with --seats, name at least 2 bots");
        ensure!(
            self.games <= DRAWN_GAMES_MAX,
            "when bots are drawn into groups, --games is at most {DRAWN_GAMES_MAX}"
        );
        let (mut history, all) = (History::new(contenders), Vec::from_iter(0..contenders));
        let next = |_| {
            let draw = history.draw(&all, GroupSize::of(plan, most), self.seed);
            history.add(&draw);
            draw
        };
        Ok((0..self.games).map(next).collect())
    }

    pub fn is_in_groups(&self) -> bool {
        matches!(self.lineup, Lineup::Drawn(_))
    }

    pub fn is_paired(&self) -> bool {
        matches!(self.lineup, Lineup::Paired { .. })
    }

    pub fn is_solo(&self) -> bool {
        self.is_solo
    }

    /// The games after which every group has met in every rotation of its seats.
    pub fn cycle(&self) -> usize {
        match &self.lineup {
            Lineup::Groups(groups) if !self.is_solo => groups.len() * groups[0].len(),
            _ => 1,
        }
    }

    /// Whether some contenders have to sit out each game.
    pub fn is_round_robin(&self) -> bool {
        matches!(&self.lineup, Lineup::Groups(groups) if groups.len() > 1)
    }

    /// The seats in all the matches of one game.
    pub fn seats_per_game(&self) -> usize {
        self.fixtures(0).iter().map(|fixture| fixture.seats.len()).sum()
    }

    /// The games that one set of processes plays in a row. They are cut without regard to the
    /// number of cores, so that a bot which keeps state meets the same games on any machine.
    ///
    /// Every round in which all move at once gets new processes. Its bots need not `join` again, so
    /// nothing would tell an answer to one round's last tick from an answer to the next round's first.
    pub(super) fn batch(&self, index: usize, has_commands: bool) -> Option<Range<usize>> {
        let length = match has_commands && !self.is_round {
            // More games make batches both longer, for fewer starts, and more, for more cores.
            true => BATCH_GAMES_MIN.max(4 * self.games.isqrt()),
            false => 1,
        };
        let first = index * length;
        (first < self.games).then(|| first..self.games.min(first + length))
    }

    pub(super) fn fixtures(&self, game: usize) -> Vec<Fixture> {
        let mut rng = seeds(self.seed, game);
        let seed = rng.next_u64();
        let fixture = |group: &[usize], version, rng: &mut ChaCha8Rng| {
            let seats = group.iter().map(|&who| (who, rng.next_u64())).collect();
            Fixture { game, seed, seats, version }
        };
        let rotated = |mut group: Vec<usize>, turn: usize| {
            let rotation = turn % group.len();
            group.rotate_left(rotation);
            group
        };
        // Matches that are to be alike each take their seats' seeds from a copy of the generator.
        match &self.lineup {
            Lineup::Groups(groups) if self.is_solo => {
                groups[0].iter().map(|&who| fixture(&[who], None, &mut rng.clone())).collect()
            }
            Lineup::Groups(groups) => {
                let group = rotated(groups[game % groups.len()].clone(), game / groups.len());
                vec![fixture(&group, None, &mut rng)]
            }
            Lineup::Drawn(draws) => {
                draws[game].groups.iter().map(|group| fixture(group, None, &mut rng)).collect()
            }
            Lineup::Paired { copies, field, opponents } => {
                let mut field = Vec::from_iter(field.clone());
                field.shuffle(&mut rng);
                field.truncate(*opponents);
                let of_version = |first: usize| {
                    let group = (first..first + copies).chain(field.iter().copied()).collect();
                    fixture(&rotated(group, game), Some(first), &mut rng.clone())
                };
                [0, *copies].map(of_version).into()
            }
        }
    }
}

/// The fewest and the most players of one match.
fn seat_limits(plan: &Plan) -> (usize, usize) {
    plan.seats().map_or((1, usize::MAX), RangeInclusive::into_inner)
}

/// Too few bots were named to fill a match.
#[derive(Debug, thiserror::Error)]
#[error("this game seats {seats}, so {advice}")]
pub(crate) struct TooFewBots {
    seats: String,
    advice: String,
    pub missing: usize,
}

/// The error for `missing` bots too few, where the user should `verb` at least `needed`.
fn too_few(plan: &Plan, verb: &str, missing: usize, needed: usize) -> TooFewBots {
    let (least, limit) = seat_limits(plan);
    let seats = if least == limit { least.to_string() } else { format!("{least} to {limit}") };
    let advice = format!("{verb} at least {needed} bot{}", if needed == 1 { "" } else { "s" });
    TooFewBots { seats, advice, missing }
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

    use tenhertz_shared::game::Seating;

    use super::*;

    const WORLD: Seating = Seating::Open { rated_ticks: 1 };

    fn plan(seating: Seating) -> Plan {
        Plan::new(serde_json::Value::Null, "", false, seating)
    }

    fn four_to_eight() -> Plan {
        let mut plan = plan(Seating::Fixed(8));
        (plan.min_seats, plan.length) = (Some(4), Some(100));
        plan
    }

    fn seatings(schedule: &Schedule) -> Vec<Vec<usize>> {
        let fixtures = (0..schedule.games).flat_map(|game| schedule.fixtures(game));
        fixtures.map(|fixture| fixture.seats.iter().map(|(who, _)| *who).collect()).collect()
    }

    #[test]
    fn a_cycle_seats_every_pair_both_ways() {
        let schedule = Schedule::new(&plan(Seating::Fixed(2)), 3, None, Some(6), 1).unwrap();
        assert_eq!(seatings(&schedule), [[0, 1], [0, 2], [1, 2], [1, 0], [2, 0], [2, 1]]);
        assert_eq!(Schedule::new(&plan(Seating::Fixed(2)), 3, None, None, 1).unwrap().games, 102);
    }

    #[test]
    fn a_world_seats_everyone_and_rotates() {
        let schedule = Schedule::new(&plan(WORLD), 3, None, Some(3), 1).unwrap();
        assert_eq!(seatings(&schedule), [[0, 1, 2], [1, 2, 0], [2, 0, 1]]);
    }

    #[test]
    fn groups_share_a_seed_and_change_from_game_to_game() {
        let schedule = Schedule::new(&plan(WORLD), 4, Some(2), Some(3), 1).unwrap();
        let pairs: BTreeSet<_> = seatings(&schedule).into_iter().map(BTreeSet::from_iter).collect();
        assert_eq!(pairs.len(), 6);
        let [first, second] = &schedule.fixtures(0)[..] else { panic!("two groups") };
        assert_eq!(first.seed, second.seed);
    }

    #[test]
    fn a_match_of_several_sizes_seats_all_who_fit_and_draws_more_into_groups() {
        let schedule = |bots| Schedule::new(&four_to_eight(), bots, None, Some(2), 1).unwrap();
        assert_eq!(seatings(&schedule(5)), [[0, 1, 2, 3, 4], [1, 2, 3, 4, 0]]);
        assert_eq!(Vec::from_iter(seatings(&schedule(9)).iter().map(Vec::len)), [4, 5, 4, 5]);
        assert_eq!(schedule(5).batch(0, true), Some(0..1), "a round gets new processes");
    }

    #[test]
    fn two_versions_get_the_same_seats_seeds_and_opponents() {
        let schedule = Schedule::paired(&four_to_eight(), [2, 2], 14, Some(16), 1).unwrap();
        let (mut met, mut seats_had) = (BTreeSet::new(), BTreeSet::new());
        for game in 0..schedule.games {
            let [new, old] = &schedule.fixtures(game)[..] else { panic!("two fixtures") };
            let as_old = |&(who, seed)| (if who < 2 { who + 2 } else { who }, seed);
            assert_eq!(Vec::from_iter(new.seats.iter().map(as_old)), old.seats);
            assert_eq!((new.seed, new.seats.len()), (old.seed, 8));
            met.extend(new.seats.iter().map(|(who, _)| *who));
            seats_had.extend(new.seats.iter().position(|(who, _)| *who == 0));
        }
        assert!(met.into_iter().eq((0..2).chain(4..14)) && seats_had.into_iter().eq(0..8));
    }

    #[test]
    fn solo_players_share_each_board_and_no_board_repeats() {
        let schedule = Schedule::new(&plan(Seating::Fixed(1)), 2, None, None, 1).unwrap();
        let mut seeds = BTreeSet::new();
        for game in 0..schedule.games {
            let [first, second] = &schedule.fixtures(game)[..] else { panic!("two fixtures") };
            assert_eq!((first.seed, first.seats[0].0, second.seats[0].0), (second.seed, 0, 1));
            assert!(seeds.insert(first.seed));
        }
    }

    #[test]
    fn the_first_games_seeds_need_no_schedule() {
        for (seating, seats) in [(Seating::Fixed(1), 1), (Seating::Fixed(2), 2), (WORLD, 5)] {
            let first = Schedule::new(&plan(seating), seats, None, Some(1), 7)
                .unwrap()
                .fixtures(0)
                .remove(0);
            let (seed, own) = first_game_seeds(7, seats);
            assert_eq!((first.seed, first.seats), (seed, own.into_iter().enumerate().collect()));
        }
    }

    #[test]
    fn batches_cover_each_game_once() {
        for games in [1, 50, 51, 1000, 1001] {
            let schedule =
                Schedule::new(&plan(Seating::Fixed(2)), 2, None, Some(games), 1).unwrap();
            assert!((0..).map_while(|index| schedule.batch(index, true)).flatten().eq(0..games));
        }
    }
}
