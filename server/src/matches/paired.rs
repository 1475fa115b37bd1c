//! The comparison of a new version with an old one, which each play the same games apart.

use serde::Serialize;

use super::rows::{GameRow, PlayerRow};
use crate::base::sequential::PairedTest;

/// The indexes of the new version and the old one in the list of bots.
const VERSIONS: [usize; 2] = [0, 1];

/// It must be given the games in their order.
#[derive(Default)]
pub(super) struct PairedTally {
    test: PairedTest,
    games: usize,
    /// By version.
    sums: [f64; 2],
    /// With the difference in it.
    worst: Option<(f64, WorstPair)>,
}

/// A solo game is ranked by its wins, and so they are what is compared in it.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Measure {
    Score,
    Wins,
}

#[derive(Serialize)]
pub(super) struct PairedResult {
    measure: Measure,
    /// Of the measure, by version.
    pub means: [f64; 2],
    /// The new version's mean less the old one's.
    pub difference: f64,
    pub interval: Option<[f64; 2]>,
    pub differing_games: usize,
    pub error_rate: f64,
    /// An index into the list of bots, if the test is sure.
    pub better: Option<usize>,
    pub worst_game: Option<WorstPair>,
}

/// The game in which the new version fell furthest behind the old one, if it ever did.
#[derive(Clone, Serialize)]
pub(super) struct WorstPair {
    /// From 1.
    pub game: usize,
    /// By version, as are the replays.
    pub scores: [f64; 2],
    pub replays: [Option<String>; 2],
}

impl Measure {
    /// A forfeit is a loss whatever its score, so it counts as 0.
    fn of(self, player: &PlayerRow) -> f64 {
        match self {
            _ if player.forfeit => 0.0,
            Self::Score => player.score as f64,
            Self::Wins => f64::from(player.won),
        }
    }
}

impl PairedTally {
    pub fn add(&mut self, row: &GameRow, measure: Measure) {
        let copies =
            VERSIONS.map(|bot| Vec::from_iter(row.players.iter().filter(|it| it.bot == bot)));
        let means = |measure: Measure| {
            let mean = |copies: &Vec<&PlayerRow>| {
                copies.iter().map(|copy| measure.of(copy)).sum::<f64>() / copies.len() as f64
            };
            copies.each_ref().map(mean)
        };
        let [new, old] = means(measure);
        self.test.add(new - old);
        self.games += 1;
        self.sums = [self.sums[0] + new, self.sums[1] + old];
        if new - old < self.worst.as_ref().map_or(0.0, |(difference, _)| *difference) {
            let replays = copies.each_ref().map(|copies| copies[0].replay.clone());
            let worst = WorstPair { game: row.game, scores: means(Measure::Score), replays };
            self.worst = Some((new - old, worst));
        }
    }

    pub fn is_sure(&self) -> bool {
        self.test.is_sure()
    }

    /// A version that never started is not called worse.
    pub fn result(self, measure: Measure, have_started: bool) -> PairedResult {
        let Self { test, games, sums, worst } = self;
        let possible = |end: f64| match measure {
            Measure::Score => end,
            Measure::Wins => end.clamp(-1.0, 1.0),
        };
        PairedResult {
            measure,
            means: sums.map(|sum| sum / games.max(1) as f64),
            difference: test.mean(),
            interval: test.interval().map(|ends| ends.map(possible)),
            differing_games: test.differing(),
            error_rate: PairedTest::ERROR_RATE,
            better: (test.is_sure() && have_started).then(|| usize::from(test.mean() < 0.0)),
            worst_game: worst.map(|(_, worst)| worst),
        }
    }
}
