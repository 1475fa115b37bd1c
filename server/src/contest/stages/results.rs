//! What follows from a stage's stored rounds: its standings, and the history for its next draw.

use std::collections::HashMap;

use serde::Serialize;

use crate::{
    matches::{
        draw::{Draw, History},
        standings::{self, Finish, Summary, Totals},
    },
    storage::{Attendance, Entrant, RankBy, StageSeat, Status},
};

#[derive(Clone)]
pub(crate) struct Results {
    pub rank_by: RankBy,
    pub entrants: Vec<Entrant>,
    /// In order of round.
    pub attendance: Vec<Attendance>,
    /// In order of round, match and seat.
    pub seats: Vec<StageSeat>,
}

/// One line of a stage's standings.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Standing {
    /// A void entrant has none.
    pub rank: Option<u32>,
    #[serde(flatten)]
    pub entrant: Entrant,
    #[serde(flatten)]
    pub summary: Summary,
    pub byes: usize,
    /// The share of its actions that came late, if it sent any.
    pub late_share: Option<f64>,
    /// Whether its order with the next line may be luck.
    pub overlaps_next: bool,
}

/// What is counted for one entrant.
#[derive(Clone, Default)]
struct Tally {
    totals: Totals,
    byes: usize,
    answered: i64,
    late: i64,
}

impl Results {
    /// Each entrant's place in [`Self::entrants`], by its account.
    pub(super) fn indexes(&self) -> HashMap<i64, usize> {
        self.entrants.iter().map(|entrant| entrant.account).zip(0..).collect()
    }

    /// The seats of each match.
    pub fn matches(&self) -> impl DoubleEndedIterator<Item = &[StageSeat]> {
        self.seats.chunk_by(|a, b| a.number == b.number)
    }

    fn rounds(&self) -> impl Iterator<Item = &[Attendance]> {
        self.attendance.chunk_by(|a, b| a.round == b.round)
    }

    /// The entrants whom the next round waits for: all but those who missed the last.
    pub(super) fn expected(&self) -> Vec<usize> {
        let last = self.rounds().last().unwrap_or_default();
        let is_expected = |entrant: &Entrant| {
            entrant.void_reason.is_none()
                && !last
                    .iter()
                    .any(|it| (it.account, it.status) == (entrant.account, Status::Absent))
        };
        (0..self.entrants.len()).filter(|&index| is_expected(&self.entrants[index])).collect()
    }

    pub(super) fn history(&self) -> History {
        let (indexes, mut history) = (self.indexes(), History::new(self.entrants.len()));
        let mut matches = self.matches().peekable();
        for attendance in self.rounds() {
            let mut draw = Draw::default();
            while let Some(seats) = matches.next_if(|seats| seats[0].round == attendance[0].round) {
                let group = seats.iter().filter_map(|seat| indexes.get(&seat.account?));
                draw.groups.push(group.copied().collect());
            }
            let byes = attendance.iter().filter(|entrant| entrant.status == Status::Bye);
            draw.byes.extend(byes.filter_map(|entrant| indexes.get(&entrant.account)));
            history.add(&draw);
        }
        history
    }

    /// The best first, and void entrants last.
    pub fn standings(&self) -> Vec<Standing> {
        let line = |(entrant, tally): (&Entrant, Tally)| Standing {
            rank: None,
            entrant: entrant.clone(),
            summary: tally.totals.summary(),
            byes: tally.byes,
            late_share: (tally.answered > 0).then(|| tally.late as f64 / tally.answered as f64),
            overlaps_next: false,
        };
        let lines = self.entrants.iter().zip(self.tallies()).map(line);
        let (mut lines, void): (Vec<_>, _) = lines.partition(|it| it.entrant.void_reason.is_none());
        let summaries: Vec<_> = lines.iter().map(|line| line.summary).collect();
        for place in standings::rank(&summaries, self.rank_by) {
            let line = &mut lines[place.entrant];
            (line.rank, line.overlaps_next) = (Some(place.rank), place.overlaps_next);
        }
        lines.sort_by_key(|line| line.rank);
        lines.into_iter().chain(void).collect()
    }

    /// A void match is as if it had not been played, and a void entrant as if it had not been in
    /// its matches.
    fn tallies(&self) -> Vec<Tally> {
        let mut indexes = self.indexes();
        indexes.retain(|_, index| self.entrants[*index].void_reason.is_none());
        let mut tallies = vec![Tally::default(); self.entrants.len()];
        for all in self.matches().filter(|seats| !seats[0].is_void_match) {
            let counts =
                |seat: &&StageSeat| seat.account.is_none_or(|it| indexes.contains_key(&it));
            let seats: Vec<_> = all.iter().filter(counts).collect();
            if seats.len() == 1 && all.len() > 1 {
                continue;
            }
            let finishes: Vec<_> = seats.iter().copied().map(finish).collect();
            for (own, seat) in seats.iter().enumerate() {
                let Some(account) = seat.account else { continue };
                let tally = &mut tallies[indexes[&account]];
                tally.totals.add(own, &finishes);
                tally.answered += seat.answered;
                tally.late += seat.late;
            }
        }
        for Attendance { account, status, .. } in &self.attendance {
            let Some(tally) = indexes.get(account).map(|&index| &mut tallies[index]) else {
                continue;
            };
            match status {
                Status::Seated => {}
                Status::Absent => tally.totals.add_absence(),
                Status::Bye => tally.byes += 1,
                Status::Walkover => tally.totals.add_walkover(),
            }
        }
        tallies
    }
}

fn finish(seat: &StageSeat) -> Finish {
    Finish { rank: (!seat.is_absent).then_some(seat.rank), score: seat.score, won: seat.won }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::matches::draw::GroupSize;

    /// A stage whose matches are drawn as real ones are, with a round for each list of scores. A
    /// score of 0 stands for an absence.
    fn played(rounds: &[Vec<i64>]) -> Results {
        let entrant = |account: i64| {
            let (name, player) = (format!("e{account}"), format!("e{account}"));
            Entrant {
                account,
                name,
                team: None,
                player,
                void_reason: None,
                version: None,
                playable_version: None,
            }
        };
        let (rank_by, entrants) =
            (RankBy::Points, (0..rounds[0].len() as i64).map(entrant).collect());
        let mut results = Results { rank_by, entrants, attendance: Vec::new(), seats: Vec::new() };
        for (scores, round) in rounds.iter().zip(1..) {
            let present = Vec::from_iter((0..scores.len()).filter(|&who| scores[who] > 0));
            let draw = results.history().draw(&present, GroupSize::AtMost(3), 1);
            for group in &draw.groups {
                let number = results.seats.len() as i64;
                results.seats.extend(group.iter().map(|&who| StageSeat {
                    number,
                    round,
                    account: Some(who as i64),
                    rank: 1 + group.iter().filter(|&&other| scores[other] > scores[who]).count()
                        as u32,
                    score: scores[who],
                    ..StageSeat::default()
                }));
            }
            results.attendance.extend((0..scores.len()).map(|who| {
                let status = if scores[who] > 0 { Status::Seated } else { Status::Absent };
                Attendance { round, account: who as i64, status }
            }));
        }
        results
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn a_void_match_is_as_if_it_had_never_been_played(
            rounds in prop::collection::vec(prop::collection::vec(0..6_i64, 9), 1..5),
            chosen: prop::sample::Index,
        ) {
            let whole = played(&rounds);
            let number = chosen.get(&whole.seats).number;
            let (mut void, mut unplayed) = (whole.clone(), whole.clone());
            void.seats.iter_mut().for_each(|seat| seat.is_void_match = seat.number == number);
            unplayed.seats.retain(|seat| seat.number != number);
            prop_assert_eq!(void.standings(), unplayed.standings());
            prop_assert_ne!(void.standings(), whole.standings());
        }
    }

    #[test]
    fn a_void_entrant_comes_last_and_is_no_ones_opponent() {
        // In the second round, the only opponent of e1 is e0.
        let mut results = played(&[vec![9, 5, 1], vec![9, 5, 0]]);
        let lines = |results: &Results| -> Vec<_> {
            let line =
                |it: Standing| (it.entrant.account, it.rank, it.summary.points, it.summary.played);
            results.standings().into_iter().map(line).collect()
        };
        assert_eq!(
            lines(&results),
            [(0, Some(1), 1.0, 2), (1, Some(2), 0.25, 2), (2, Some(3), 0.0, 1)]
        );
        assert_eq!(results.expected(), [0, 1]);
        results.entrants[0].void_reason = Some("copied".into());
        assert_eq!(
            lines(&results),
            [(1, Some(1), 1.0, 1), (2, Some(2), 0.0, 1), (0, None, 0.0, 0)]
        );
        assert_eq!(results.expected(), [1]);
    }
}
