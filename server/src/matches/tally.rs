//! What a tournament counts as its games finish.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    Contender, Schedule,
    conduct::Conduct,
    fuel::FuelTally,
    paired::{Measure, PairedTally},
    results::{BotResult, Comparison, Results, WorstGame},
    rows::{GameRow, PlayerRow},
    standings::{Finish, Totals},
    stats::StatsTally,
};
use crate::{base::statistics::proportion, bots::sandbox::Report};

/// The order of the games makes no difference, except to a paired test.
pub(super) struct Tally {
    solo: bool,
    games: usize,
    /// By bot, with all its copies.
    records: Vec<Record>,
    /// For each pair of bots that has met, the lower index first.
    duels: BTreeMap<(usize, usize), Duel>,
    paired: Option<PairedTally>,
    rows: Vec<GameRow>,
    /// The last game whose row is kept.
    last_row: usize,
}

#[derive(Clone, Copy, Default)]
struct Duel {
    /// How often each finished ahead.
    ahead: [usize; 2],
    both_forfeited: usize,
    games: usize,
}

/// Two bots in one game. However many copies of them played, it counts once in their [`Duel`].
#[derive(Default)]
struct Meeting {
    /// How many more times a copy of the first finished ahead of one of the second than behind.
    lead: i64,
    has_finisher: bool,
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
    stats: StatsTally,
    worst: Option<WorstGame>,
}

impl Record {
    fn add(&mut self, game: usize, player: &PlayerRow) {
        let PlayerRow { rank, score, won, forfeit, .. } = *player;
        self.forfeits += usize::from(forfeit);
        self.conduct.add(&player.conduct);
        self.stats.add(&player.stats);
        let this = WorstGame { game, rank, score, won, forfeit, replay: player.replay.clone() };
        let merit = |it: &WorstGame| (!it.forfeit, it.won, Reverse(it.rank), it.score, it.game);
        self.worst = self.worst.take().into_iter().chain([this]).min_by_key(merit);
    }
}

impl Tally {
    /// It keeps the rows of the first `rows` games.
    pub fn new(bots: usize, solo: bool, paired: bool, rows: usize) -> Self {
        Self {
            solo,
            games: 0,
            records: vec![Record::default(); bots],
            duels: BTreeMap::new(),
            paired: paired.then(PairedTally::default),
            rows: Vec::new(),
            last_row: rows,
        }
    }

    /// Whether a paired test has its answer.
    pub fn is_decided(&self) -> bool {
        self.paired.as_ref().is_some_and(PairedTally::is_sure)
    }

    /// The game, from 0, that a paired test must be given next.
    pub fn next_wanted(&self) -> Option<usize> {
        (!self.is_decided()).then_some(self.games)
    }

    pub fn add(&mut self, row: GameRow) {
        self.games += 1;
        row.players.iter().for_each(|player| self.records[player.bot].add(row.game, player));
        self.add_points(&row);
        self.add_places(&row);
        let measure = self.measure();
        if let Some(paired) = &mut self.paired {
            paired.add(&row, measure);
        }
        if row.game <= self.last_row {
            self.rows.push(row);
        }
    }

    pub fn add_fuel(&mut self, bot: usize, report: &Report) {
        self.records[bot].fuel.add(report);
    }

    fn measure(&self) -> Measure {
        if self.solo { Measure::Wins } else { Measure::Score }
    }

    fn add_points(&mut self, row: &GameRow) {
        let mut copies: BTreeMap<usize, Totals> = BTreeMap::new();
        for players in row.groups() {
            let finish = |player: &PlayerRow| Finish {
                rank: player.conduct.started.then_some(player.rank),
                score: player.score,
                won: player.won,
            };
            let finishes: Vec<_> = players.iter().map(finish).collect();
            for (own, player) in players.iter().enumerate() {
                copies.entry(player.bot).or_default().add(own, &finishes);
            }
        }
        copies.iter().for_each(|(bot, copies)| self.records[*bot].totals.add_mean_of(copies));
    }

    fn add_places(&mut self, row: &GameRow) {
        let mut meetings = BTreeMap::new();
        // Solo players are compared on the board that they all had.
        match self.solo {
            true => self.compare(&row.players, &mut meetings),
            false => row.groups().for_each(|players| self.compare(players, &mut meetings)),
        }
        for (pair, Meeting { lead, has_finisher }) in meetings {
            let duel = self.duels.entry(pair).or_default();
            duel.games += 1;
            duel.ahead[usize::from(lead < 0)] += usize::from(lead != 0);
            duel.both_forfeited += usize::from(!has_finisher);
        }
    }

    fn compare(&mut self, players: &[PlayerRow], meetings: &mut BTreeMap<(usize, usize), Meeting>) {
        // A forfeit is a loss even with the best score, as it can be in a world.
        let merit = |player: &PlayerRow| match self.solo {
            true => Some(Reverse(u32::from(!player.won))),
            false => (!player.forfeit).then_some(Reverse(player.rank)),
        };
        for (own, player) in players.iter().enumerate() {
            let others = players[..own].iter().chain(&players[own + 1..]);
            let (ours, best_other) = (merit(player), others.clone().filter_map(merit).max());
            let record = &mut self.records[player.bot];
            *match self.solo {
                true if player.won => &mut record.wins,
                false if ours > best_other => &mut record.wins,
                false if ours == best_other && !player.forfeit => &mut record.draws,
                _ => &mut record.losses,
            } += 1;
            for other in others.filter(|other| player.bot < other.bot) {
                let meeting = meetings.entry((player.bot, other.bot)).or_default();
                meeting.lead += ours.cmp(&merit(other)) as i64;
                meeting.has_finisher |= !(player.forfeit && other.forfeit);
            }
        }
    }

    pub fn results(
        mut self,
        game: &'static str,
        contenders: &[Contender],
        schedule: &Schedule,
    ) -> Results {
        let named = Contender::by_bot(contenders).zip(Contender::titles(contenders));
        let bots = named.zip(&self.records).map(|((copies, title), record)| {
            let summary = record.totals.summary();
            BotResult {
                name: copies[0].name.clone(),
                copies: copies.len(),
                title,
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
                stats: record.stats.means(),
                worst_game: record.worst.clone(),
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
        let (bots, comparisons): (Vec<_>, _) = (bots.collect(), comparisons.collect());
        let (measure, have_started) =
            (self.measure(), bots.iter().take(2).all(|it| it.conduct.started));
        self.rows.sort_unstable_by_key(|row| row.game);
        Results {
            game,
            games: self.games,
            seed: schedule.seed,
            bots,
            comparisons,
            interrupted: self.games < schedule.games && !self.is_decided(),
            paired: self.paired.map(|paired| paired.result(measure, have_started)),
            rows: self.rows,
            in_groups: schedule.is_in_groups(),
            is_solo: self.solo,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tally of one game, from each player's bot and rank. A negative rank is a forfeit.
    fn after(solo: bool, players: impl Iterator<Item = (usize, i32)> + Clone) -> Tally {
        let player = |(bot, rank): (usize, i32)| PlayerRow {
            bot,
            rank: rank.unsigned_abs(),
            won: rank == 1,
            forfeit: rank < 0,
            ..PlayerRow::default()
        };
        let mut tally = Tally::new(players.clone().count(), solo, false, 0);
        tally.add(GameRow { game: 1, players: players.map(player).collect() });
        tally
    }

    #[test]
    fn ranks_become_wins_draws_and_losses() {
        let outcomes = |solo, ranks: &[i32]| -> Vec<_> {
            let tally = after(solo, ranks.iter().copied().enumerate());
            tally.records.iter().map(|record| [record.wins, record.draws, record.losses]).collect()
        };
        let [win, draw, loss] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        assert_eq!(outcomes(false, &[2, 1]), [loss, win]);
        assert_eq!(outcomes(false, &[1, 1, 3]), [draw, draw, loss]);
        assert_eq!(outcomes(false, &[-1, 2, 3]), [loss, win, loss]);
        assert_eq!(outcomes(false, &[-1, -1]), [loss, loss]);
        assert_eq!(outcomes(true, &[1, 1, 2]), [win, win, loss]);
    }

    #[test]
    fn a_bot_is_ahead_of_copies_once_if_it_beat_most_of_them() {
        let ahead = |bots_by_rank: &[usize]| {
            after(false, bots_by_rank.iter().copied().zip(1..)).duels[&(0, 1)].ahead
        };
        assert_eq!(ahead(&[1, 0, 1, 1]), [1, 0]);
        assert_eq!(ahead(&[1, 0, 1]), [0, 0]);
        assert_eq!(ahead(&[1, 1, 0, 1]), [0, 1]);
    }
}
