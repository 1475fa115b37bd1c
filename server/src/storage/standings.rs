//! Players' totals and ratings, and how a match moves them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sqlx::{Row, any::AnyRow};
use tenhertz_shared::game::Placing;

use super::{
    Connection, Result,
    ladders::Ladder,
    meetings::Meetings,
    rating::{self, Contestant, Owner, Skill},
    rows::{Cell, insert, row},
};
use crate::base::Unrated;

/// A ladder and a player.
type Key = (Ladder, i64);

/// A player who may be rated, the index of its seat, and whether it won.
type Candidate = (i64, usize, bool);

const STANDING_COLUMNS: &str = "game, season, variant, player, games, wins, best_score,
    rated_games, rated_wins, mu, sigma, rating, meetings";

/// One player's totals under one [`Key`].
#[derive(Default)]
struct Standing {
    games: i64,
    wins: i64,
    best_score: Option<i64>,
    rated_games: i64,
    rated_wins: i64,
    skill: Option<Skill>,
    rating: Option<f64>,
    meetings: Meetings,
}

impl Standing {
    fn read(row: &AnyRow) -> Result<(Key, Self)> {
        let key = (Ladder::read(row)?, row.try_get("player")?);
        let skill = Option::zip(row.try_get("mu")?, row.try_get("sigma")?);
        let standing = Self {
            games: row.try_get("games")?,
            wins: row.try_get("wins")?,
            best_score: row.try_get("best_score")?,
            rated_games: row.try_get("rated_games")?,
            rated_wins: row.try_get("rated_wins")?,
            skill: skill.map(|(rating, uncertainty)| Skill { rating, uncertainty }),
            rating: row.try_get("rating")?,
            meetings: Meetings::from_json(row.try_get("meetings")?),
        };
        Ok((key, standing))
    }

    fn row(((Ladder { game, season, variant }, player), totals): (Key, Self)) -> Vec<Cell> {
        row![
            game,
            season,
            variant,
            player,
            totals.games,
            totals.wins,
            totals.best_score,
            totals.rated_games,
            totals.rated_wins,
            totals.skill.map(|skill| skill.rating),
            totals.skill.map(|skill| skill.uncertainty),
            totals.rating,
            totals.meetings.to_json(),
        ]
    }

    /// Counts a rated result and returns the new rating. A solo game has no `skill`.
    fn rate(&mut self, won: bool, skill: Option<Skill>) -> f64 {
        self.rated_games += 1;
        self.rated_wins += i64::from(won);
        self.skill = skill;
        *self.rating.insert(match skill {
            Some(skill) => rating::conservative(skill),
            None => rating::win_rate_floor(self.rated_wins, self.rated_games),
        })
    }
}

/// All that ratings and totals take from a match, whether it is new or was stored before.
pub(super) struct MatchToCount {
    pub ladder: Ladder,
    pub solo: bool,
    pub ended_ms: u64,
    pub seats: Vec<Finish>,
}

/// How one seat finished.
pub(super) struct Finish {
    /// A guest has no id.
    pub player: Option<i64>,
    pub account: Option<i64>,
    pub placing: Placing,
    /// Why it cannot be rated. With `None`, that still depends on its opponents.
    pub unrated: Option<Unrated>,
    pub played: bool,
    pub void: bool,
}

impl MatchToCount {
    /// The placings as they would have been without the void seats. Ranks keep their order, so
    /// only the winner can change. There is none unless two seats are left.
    fn placings(&self) -> Vec<Placing> {
        let mut placings: Vec<_> = self.seats.iter().map(|seat| seat.placing).collect();
        if self.seats.iter().any(|seat| seat.void) {
            let left = self.seats.iter().filter(|seat| !seat.void);
            let mut ranks: Vec<_> = left.map(|seat| seat.placing.rank).collect();
            ranks.sort_unstable();
            let winning = if let [first, second, ..] = ranks[..] {
                (first < second).then_some(first)
            } else {
                None
            };
            for placing in &mut placings {
                placing.won = winning == Some(placing.rank) && (placing.won || !placing.forfeit);
            }
        }
        placings
    }
}

/// Standings in memory. A player who has none yet starts as a newcomer.
#[derive(Default)]
pub(super) struct Standings(BTreeMap<Key, Standing>);

impl Standings {
    /// Reads and locks the standings with these keys, and makes those that are missing.
    pub async fn lock(connection: &mut Connection, keys: BTreeSet<Key>) -> Result<Self> {
        let row = |(ladder, player): Key| row![ladder.game, ladder.season, ladder.variant, player];
        // The update changes nothing. It is there to lock and return a row that exists.
        let then = format!(
            "ON CONFLICT (game, season, variant, player) DO UPDATE SET games = standings.games
             RETURNING {STANDING_COLUMNS}"
        );
        let (into, rows) = ("standings (game, season, variant, player)", keys.into_iter().map(row));
        let rows = insert(connection, into, rows.collect(), &then).await?;
        Ok(Self(rows.iter().map(Standing::read).collect::<Result<_>>()?))
    }

    fn standing(&mut self, of: &MatchToCount, player: i64) -> &mut Standing {
        self.0.entry((of.ladder.clone(), player)).or_default()
    }

    /// Counts and rates a match. Returns each seat's rating afterwards, or why it has not changed.
    pub fn enter(&mut self, of: &MatchToCount) -> Vec<Result<f64, Unrated>> {
        // A house bot may hold several seats. Only its first counts, as its best would flatter it.
        let mut first_seats = HashMap::new();
        for seat in &of.seats {
            let first = first_seats.entry(seat.player).or_insert(seat.placing.seat);
            *first = seat.placing.seat.min(*first);
        }
        let (placings, mut ratings, mut candidates) = (of.placings(), Vec::new(), Vec::new());
        for (index, (seat, placing)) in of.seats.iter().zip(&placings).enumerate() {
            let is_copy = first_seats[&seat.player] != placing.seat;
            let unrated = match seat.player {
                Some(_) if seat.void => seat.unrated.or(Some(Unrated::Void)),
                Some(_) => seat.unrated.or(is_copy.then_some(Unrated::HouseCopy)),
                None => Some(Unrated::Guest),
            };
            if let Some(player) = seat.player.filter(|_| !seat.void) {
                let standing = self.standing(of, player);
                standing.games += i64::from(!is_copy);
                standing.wins += i64::from(!is_copy && placing.won);
                standing.best_score = standing.best_score.max(Some(placing.score));
                candidates.extend(unrated.is_none().then_some((player, index, placing.won)));
            }
            ratings.push(Err(unrated.unwrap_or(Unrated::NoOpponent)));
        }
        // In a fixed order, so that sums of floats do not depend on the order of the seats.
        candidates.sort_unstable();
        for (index, rating) in self.rate(of, &candidates) {
            ratings[index] = Ok(rating);
        }
        ratings
    }

    /// Returns the new ratings, with the indexes of their seats.
    fn rate(&mut self, of: &MatchToCount, candidates: &[Candidate]) -> Vec<(usize, f64)> {
        let contestant = |&(player, index, _): &Candidate| {
            let Finish { account, placing, played, .. } = of.seats[index];
            Contestant {
                owner: account.map_or(Owner::House(player), Owner::Account),
                skill: self.standing(of, player).skill.unwrap_or_default(),
                rank: placing.rank,
                played,
                forfeit: placing.forfeit,
            }
        };
        let contestants: Vec<_> = candidates.iter().map(contestant).collect();
        let field = rating::field(&contestants);
        let rate = |(own, &(player, index, won)): (&Contestant, &Candidate)| {
            let standing = self.standing(of, player);
            standing.meetings.fade(of.ended_ms);
            let skill = match of.solo {
                true => None,
                false => Some(rating::after_match(own, &field, &mut standing.meetings)?),
            };
            Some((index, standing.rate(won, skill)))
        };
        contestants.iter().zip(candidates).filter_map(rate).collect()
    }

    pub async fn save(self, connection: &mut Connection) -> Result<()> {
        let rows = self.0.into_iter().map(Standing::row).collect();
        let then = "ON CONFLICT (game, season, variant, player) DO UPDATE SET
            games = excluded.games, wins = excluded.wins, best_score = excluded.best_score,
            rated_games = excluded.rated_games, rated_wins = excluded.rated_wins,
            mu = excluded.mu, sigma = excluded.sigma, rating = excluded.rating,
            meetings = excluded.meetings";
        insert(connection, &format!("standings ({STANDING_COLUMNS})"), rows, then).await.map(drop)
    }
}
