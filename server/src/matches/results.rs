//! The tally of a tournament, as JSON and as a table.

use std::{cmp::Reverse, collections::BTreeMap, fmt};

use serde::Serialize;
use tenhertz_shared::game::Placing;

use super::{Contender, Schedule};
use crate::base::statistics::{Sample, proportion};

/// What is counted as games finish. Their order makes no difference.
pub(super) struct Tally {
    solo: bool,
    games: usize,
    records: Vec<Record>,
    /// For each pair that has met, the lower index first: how often each finished ahead.
    duels: BTreeMap<(usize, usize), [usize; 2]>,
}

#[derive(Clone, Copy, Default)]
struct Record {
    wins: usize,
    draws: usize,
    losses: usize,
    forfeits: usize,
    scores: Sample,
}

impl Tally {
    pub fn new(contenders: usize, solo: bool) -> Self {
        let records = vec![Record::default(); contenders];
        Self { solo, games: 0, records, duels: BTreeMap::new() }
    }

    /// Counts one game, given each contender's placing in it.
    pub fn add(&mut self, placings: &[(usize, Placing)]) {
        self.games += 1;
        // A forfeit is a loss even with the best score, as it can be in a world.
        let merit = |placing: &Placing| match self.solo {
            true => Some(Reverse(u32::from(!placing.won))),
            false => (!placing.forfeit).then_some(Reverse(placing.rank)),
        };
        for (who, placing) in placings {
            let others = placings.iter().filter(|(other, _)| other != who);
            let (ours, best_other) =
                (merit(placing), others.clone().filter_map(|(_, p)| merit(p)).max());
            let record = &mut self.records[*who];
            *match self.solo {
                true if placing.won => &mut record.wins,
                false if ours > best_other => &mut record.wins,
                false if ours == best_other && !placing.forfeit => &mut record.draws,
                _ => &mut record.losses,
            } += 1;
            record.forfeits += usize::from(placing.forfeit);
            record.scores.add(placing.score);
            for (other, theirs) in others {
                let duel = self.duels.entry((*who.min(other), *who.max(other))).or_default();
                duel[usize::from(who > other)] += usize::from(ours > merit(theirs));
            }
        }
    }

    pub fn results(
        &self,
        game: &'static str,
        contenders: &[Contender],
        schedule: &Schedule,
    ) -> Results {
        let bots = contenders.iter().zip(&self.records).map(|(contender, record)| BotResult {
            name: contender.name.clone(),
            wins: record.wins,
            draws: record.draws,
            losses: record.losses,
            mean_score: record.scores.mean(),
            mean_score_interval: record.scores.interval(),
            forfeits: record.forfeits,
        });
        let comparisons = self.duels.iter().map(|(&(first, second), &ahead)| {
            let interval @ [low, high] = proportion(ahead[0], ahead[0] + ahead[1]);
            Comparison {
                bots: [first, second],
                ahead,
                interval,
                significant: low > 0.5 || high < 0.5,
            }
        });
        let (bots, comparisons) = (bots.collect(), comparisons.collect());
        let interrupted = self.games < schedule.games;
        Results { game, games: self.games, seed: schedule.seed, bots, comparisons, interrupted }
    }
}

/// It holds no times, so equal seeds give equal bytes.
#[derive(Serialize)]
pub(crate) struct Results {
    game: &'static str,
    games: usize,
    seed: u64,
    bots: Vec<BotResult>,
    comparisons: Vec<Comparison>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
}

#[derive(Serialize)]
struct BotResult {
    name: String,
    wins: usize,
    draws: usize,
    losses: usize,
    mean_score: f64,
    mean_score_interval: Option<[f64; 2]>,
    /// Those of its losses.
    forfeits: usize,
}

/// Two bots, over the games that both played.
#[derive(Serialize)]
struct Comparison {
    /// Indexes into the list of bots.
    bots: [usize; 2],
    /// How often each finished ahead of the other.
    ahead: [usize; 2],
    /// For the first's share of the games in which either did.
    interval: [f64; 2],
    /// Whether that excludes a half.
    significant: bool,
}

impl Results {
    /// A bot's name, numbered if another has the same.
    fn name(&self, index: usize) -> String {
        let name = &self.bots[index].name;
        let plain = name.replace(char::is_control, " ");
        let twins = self.bots.iter().filter(|bot| bot.name == *name).count() > 1;
        if twins { format!("{plain} #{}", index + 1) } else { plain }
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = (0..self.bots.len()).map(|index| self.name(index)).collect();
        let width = names.iter().map(|name| name.chars().count()).fold(3, usize::max);
        writeln!(f, "{:width$}    wins   draws  losses  mean score (95 %)", "bot")?;
        for (name, bot) in names.iter().zip(&self.bots) {
            let BotResult { wins, draws, losses, mean_score, .. } = bot;
            let digits = if mean_score.abs() < 1000.0 { 2 } else { 0 };
            write!(f, "{name:width$} {wins:7} {draws:7} {losses:7}  {mean_score:10.digits$}")?;
            if let Some([_, high]) = bot.mean_score_interval {
                write!(f, " ± {:.digits$}", high - mean_score)?;
            }
            if bot.forfeits > 0 {
                write!(f, "  ({} forfeited)", bot.forfeits)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>, comparison: &Comparison) -> fmt::Result {
        let Comparison { mut bots, mut ahead, significant, .. } = *comparison;
        if ahead[1] > ahead[0] {
            bots.reverse();
            ahead.reverse();
        }
        let ([leader, other], [won, lost]) = (bots.map(|index| self.name(index)), ahead);
        if won == 0 {
            return write!(f, "\n{leader} and {other} finished level in every game.");
        }
        let [low, high] = proportion(won, won + lost).map(|share| share * 100.0);
        let verdict = if significant { "the difference is real" } else { "that could be luck" };
        write!(
            f,
            "\n{leader} beat {other} {won} to {lost} (95 % interval: {low:.0} to {high:.0} %): {verdict}."
        )
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, games, seed, .. } = self;
        let plural = if *games == 1 { "" } else { "s" };
        let cut_short = if self.interrupted { " before it was interrupted" } else { "" };
        writeln!(f, "{game}, seed {seed}: {games} game{plural}{cut_short}\n")?;
        self.write_table(f)?;
        self.comparisons.iter().try_for_each(|comparison| self.write_verdict(f, comparison))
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
        tally.add(&ranks.iter().copied().map(placing).enumerate().collect::<Vec<_>>());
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
