//! The tally of a tournament, and its results as JSON.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;
use tenhertz_shared::game::Placing;

use super::{
    Contender, Schedule,
    conduct::Conduct,
    fuel::{FuelSummary, FuelTally},
    standings::{Finish, Totals},
};
use crate::{base::statistics::proportion, bots::sandbox::Report};

/// What is counted as games finish. Their order makes no difference.
pub(super) struct Tally {
    solo: bool,
    games: usize,
    records: Vec<Record>,
    /// For each pair that has met, the lower index first.
    duels: BTreeMap<(usize, usize), Duel>,
}

#[derive(Clone, Copy, Default)]
struct Duel {
    /// How often each finished ahead.
    ahead: [usize; 2],
    both_forfeited: usize,
    games: usize,
}

#[derive(Clone, Default)]
struct Record {
    wins: usize,
    draws: usize,
    losses: usize,
    forfeits: usize,
    totals: Totals,
    conduct: Conduct,
    fuel: FuelTally,
}

impl Tally {
    pub fn new(contenders: usize, solo: bool) -> Self {
        let records = vec![Record::default(); contenders];
        Self { solo, games: 0, records, duels: BTreeMap::new() }
    }

    /// Counts one game, given each contender's placing and conduct in each of its matches.
    pub fn add(&mut self, matches: &[Vec<(usize, Placing, Conduct)>]) {
        self.games += 1;
        for placings in matches {
            let finish = |(_, placing, conduct): &(_, Placing, Conduct)| Finish {
                rank: conduct.started.then_some(placing.rank),
                score: placing.score,
                won: placing.won,
            };
            let finishes: Vec<_> = placings.iter().map(finish).collect();
            for (own, (who, ..)) in placings.iter().enumerate() {
                self.records[*who].totals.add(own, &finishes);
            }
        }
        // Solo players are compared on the board that they all had.
        match self.solo {
            true => self.compare(&matches.concat()),
            false => matches.iter().for_each(|placings| self.compare(placings)),
        }
    }

    pub fn add_fuel(&mut self, contender: usize, report: &Report) {
        self.records[contender].fuel.add(report);
    }

    fn compare(&mut self, placings: &[(usize, Placing, Conduct)]) {
        // A forfeit is a loss even with the best score, as it can be in a world.
        let merit = |placing: &Placing| match self.solo {
            true => Some(Reverse(u32::from(!placing.won))),
            false => (!placing.forfeit).then_some(Reverse(placing.rank)),
        };
        for (who, placing, conduct) in placings {
            let others = placings.iter().filter(|(other, ..)| other != who);
            let (ours, best_other) =
                (merit(placing), others.clone().filter_map(|(_, p, _)| merit(p)).max());
            let record = &mut self.records[*who];
            *match self.solo {
                true if placing.won => &mut record.wins,
                false if ours > best_other => &mut record.wins,
                false if ours == best_other && !placing.forfeit => &mut record.draws,
                _ => &mut record.losses,
            } += 1;
            record.forfeits += usize::from(placing.forfeit);
            record.conduct.add(conduct);
            for (other, theirs, _) in others {
                let duel = self.duels.entry((*who.min(other), *who.max(other))).or_default();
                duel.ahead[usize::from(who > other)] += usize::from(ours > merit(theirs));
                if who < other {
                    duel.games += 1;
                    duel.both_forfeited += usize::from(placing.forfeit && theirs.forfeit);
                }
            }
        }
    }

    pub fn results(
        &self,
        game: &'static str,
        contenders: &[Contender],
        schedule: &Schedule,
    ) -> Results {
        let bots = contenders.iter().zip(&self.records).map(|(contender, record)| {
            let summary = record.totals.summary();
            BotResult {
                name: contender.name.clone(),
                title: contender.title(contenders),
                wins: record.wins,
                draws: record.draws,
                losses: record.losses,
                mean_score: summary.mean_score,
                mean_score_interval: summary.mean_score_interval,
                points: summary.points,
                points_interval: summary.interval,
                forfeits: record.forfeits,
                conduct: record.conduct.clone(),
                fuel: record.fuel.summary(),
            }
        });
        let comparisons = self.duels.iter().map(|(&(first, second), duel)| {
            let Duel { ahead, both_forfeited, games } = *duel;
            let interval @ [low, high] = proportion(ahead[0], ahead[0] + ahead[1]);
            Comparison {
                bots: [first, second],
                ahead,
                interval,
                significant: low > 0.5 || high < 0.5,
                both_forfeited,
                games,
            }
        });
        let (bots, comparisons) = (bots.collect(), comparisons.collect());
        let interrupted = self.games < schedule.games;
        let (games, seed, in_groups) = (self.games, schedule.seed, schedule.is_in_groups());
        Results { game, games, seed, bots, comparisons, interrupted, in_groups }
    }
}

/// It holds no times, so equal seeds give equal bytes.
#[derive(Serialize)]
pub(crate) struct Results {
    pub(super) game: &'static str,
    pub games: usize,
    pub(super) seed: u64,
    pub(super) bots: Vec<BotResult>,
    pub(super) comparisons: Vec<Comparison>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// Whether the bots played in groups, and so are best compared by their points.
    #[serde(skip)]
    pub(super) in_groups: bool,
}

#[derive(Serialize)]
pub(super) struct BotResult {
    name: String,
    /// Its name in the table.
    #[serde(skip)]
    pub title: String,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    pub mean_score: f64,
    pub mean_score_interval: Option<[f64; 2]>,
    /// As a stage would give.
    pub points: f64,
    pub points_interval: [f64; 2],
    /// Those of its losses.
    pub forfeits: usize,
    #[serde(flatten)]
    pub conduct: Conduct,
    /// For a sandboxed bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuel: Option<FuelSummary>,
}

/// Two bots, over the games that both played.
#[derive(Serialize)]
pub(super) struct Comparison {
    /// Indexes into the list of bots.
    pub bots: [usize; 2],
    /// How often each finished ahead of the other.
    pub ahead: [usize; 2],
    /// For the first's share of the games in which either did.
    interval: [f64; 2],
    /// Whether that excludes a half.
    pub significant: bool,
    #[serde(skip)]
    pub both_forfeited: usize,
    #[serde(skip)]
    pub games: usize,
}

impl Results {
    /// Whether games were counted, and no bot came to any of them.
    pub fn no_bot_started(&self) -> bool {
        self.games > 0 && self.bots.iter().all(|bot| !bot.conduct.started)
    }
}

#[cfg(test)]
mod tests {
    use tenhertz_shared::game::Seat;

    use super::*;

    /// Wins, draws and losses after one game with these ranks. A negative rank is a forfeit.
    fn outcomes(solo: bool, ranks: &[i32]) -> Vec<[usize; 3]> {
        let placing =
            |rank: i32| Placing::new(Seat(0), rank.unsigned_abs(), 0, rank == 1, rank < 0);
        let mut tally = Tally::new(ranks.len(), solo);
        let entry = |(who, &rank)| (who, placing(rank), Conduct::default());
        tally.add(&[ranks.iter().enumerate().map(entry).collect()]);
        tally.records.iter().map(|record| [record.wins, record.draws, record.losses]).collect()
    }

    #[test]
    fn ranks_become_wins_draws_and_losses() {
        let [win, draw, loss] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        assert_eq!(outcomes(false, &[2, 1]), [loss, win]);
        assert_eq!(outcomes(false, &[1, 1, 3]), [draw, draw, loss]);
        assert_eq!(outcomes(false, &[-1, 2, 3]), [loss, win, loss]);
        assert_eq!(outcomes(false, &[-1, -1]), [loss, loss]);
        assert_eq!(outcomes(true, &[1, 1, 2]), [win, win, loss]);
    }
}
