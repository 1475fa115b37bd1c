//! Moves players' totals and ratings as their matches are stored.
//!
//! Pods may finish matches for the same players at once. Each transaction locks the standings that
//! it will change before it reads them, and always in key order, so none deadlocks or loses a change.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sqlx::{Row, any::AnyRow};

use super::{
    Connection, MatchRecord, Result, SeatRecord,
    meetings::Meetings,
    rating::{self, Contestant, Owner, Skill},
    rows::{Cell, insert, row},
};
use crate::base::Unrated;

/// A game, season, variant and player.
type Key = (String, String, String, i64);

fn key(record: &MatchRecord, player: i64) -> Key {
    (record.game.clone(), record.terms.season.to_string(), record.variant.clone(), player)
}

const STANDING_COLUMNS: &str = "game, season, variant, player, games, wins, best_score,
    rated_games, rated_wins, mu, sigma, rating, meetings";

/// One player's totals under one [`Key`].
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
        let key = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?, row.try_get(3)?);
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

    fn row(((game, season, variant, player), totals): (Key, Self)) -> Vec<Cell> {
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

/// What a match has meant for one seat.
pub(super) struct SeatOutcome {
    /// A guest has no id.
    pub player: Option<i64>,
    /// The rating afterwards, or why it has not changed.
    pub rating: Result<f64, Unrated>,
}

/// The standings that a batch of matches touches, locked and held in memory.
pub(super) struct LockedStandings {
    /// Ids, by ranked name in lower case.
    players: HashMap<String, i64>,
    standings: BTreeMap<Key, Standing>,
}

impl LockedStandings {
    pub async fn lock(connection: &mut Connection, records: &[&MatchRecord]) -> Result<Self> {
        let players = player_ids(connection, records).await?;
        let mut locked = Self { players, standings: BTreeMap::new() };
        let mut keys = BTreeSet::new();
        for record in records {
            let players = record.seats.iter().filter_map(|seat| locked.player(seat));
            keys.extend(players.map(|player| key(record, player)));
        }
        let rows = keys.into_iter().map(|key| row![key.0, key.1, key.2, key.3]).collect();
        // The update changes nothing. It is there to lock and return a row that exists.
        let then = format!(
            "ON CONFLICT (game, season, variant, player) DO UPDATE SET games = standings.games
             RETURNING {STANDING_COLUMNS}"
        );
        let rows = insert(connection, "standings (game, season, variant, player)", rows, &then);
        locked.standings = rows.await?.iter().map(Standing::read).collect::<Result<_>>()?;
        Ok(locked)
    }

    fn player(&self, seat: &SeatRecord) -> Option<i64> {
        self.players.get(&seat.who.ranked_name()?.to_lowercase()).copied()
    }

    fn standing(&mut self, record: &MatchRecord, player: i64) -> &mut Standing {
        self.standings.get_mut(&key(record, player)).expect("every player's standing was locked")
    }

    /// Counts and rates a match. The outcomes are in the order of its seats.
    pub fn enter(&mut self, record: &MatchRecord) -> Vec<SeatOutcome> {
        // A house bot may hold several seats. Only its first counts, as its best would flatter it.
        let mut first_seats = HashMap::new();
        for seat in &record.seats {
            let first = first_seats.entry(self.player(seat)).or_insert(seat.placing.seat);
            *first = seat.placing.seat.min(*first);
        }
        let (mut outcomes, mut candidates) = (Vec::new(), Vec::new());
        for (index, seat) in record.seats.iter().enumerate() {
            let player = self.player(seat);
            let is_copy = first_seats[&player] != seat.placing.seat;
            let unrated = match player {
                Some(_) => seat.unrated.or(is_copy.then_some(Unrated::HouseCopy)),
                None => Some(Unrated::Guest),
            };
            if let Some(player) = player {
                let standing = self.standing(record, player);
                standing.games += i64::from(!is_copy);
                standing.wins += i64::from(!is_copy && seat.placing.won);
                standing.best_score = standing.best_score.max(Some(seat.placing.score));
                candidates.extend(unrated.is_none().then_some((player, index)));
            }
            outcomes
                .push(SeatOutcome { player, rating: Err(unrated.unwrap_or(Unrated::NoOpponent)) });
        }
        // In a fixed order, so that sums of floats do not depend on the order of the seats.
        candidates.sort_unstable();
        for (index, rating) in self.rate(record, &candidates) {
            outcomes[index].rating = Ok(rating);
        }
        outcomes
    }

    /// Takes players with the indexes of their seats, and returns the new ratings by index.
    fn rate(&mut self, record: &MatchRecord, candidates: &[(i64, usize)]) -> Vec<(usize, f64)> {
        let contestant = |&(player, index): &(i64, usize)| {
            let SeatRecord { who, placing, played, .. } = &record.seats[index];
            Contestant {
                owner: who.account.map_or(Owner::House(player), Owner::Account),
                skill: self.standing(record, player).skill.unwrap_or_default(),
                rank: placing.rank,
                played: *played,
                forfeit: placing.forfeit,
            }
        };
        let contestants: Vec<_> = candidates.iter().map(contestant).collect();
        let field = rating::field(&contestants);
        let rate = |(own, &(player, index)): (&Contestant, &(i64, usize))| {
            let standing = self.standing(record, player);
            standing.meetings.fade(record.ended_ms);
            let skill = match record.solo {
                true => None,
                false => Some(rating::after_match(own, &field, &mut standing.meetings)?),
            };
            Some((index, standing.rate(record.seats[index].placing.won, skill)))
        };
        contestants.iter().zip(candidates).filter_map(rate).collect()
    }

    pub async fn save(self, connection: &mut Connection) -> Result<()> {
        let rows = self.standings.into_iter().map(Standing::row).collect();
        let then = "ON CONFLICT (game, season, variant, player) DO UPDATE SET
            games = excluded.games, wins = excluded.wins, best_score = excluded.best_score,
            rated_games = excluded.rated_games, rated_wins = excluded.rated_wins,
            mu = excluded.mu, sigma = excluded.sigma, rating = excluded.rating,
            meetings = excluded.meetings";
        insert(connection, &format!("standings ({STANDING_COLUMNS})"), rows, then).await.map(drop)
    }
}

/// The id of everyone in `records` who is not a guest. A house bot gets one with its first result.
async fn player_ids(
    connection: &mut Connection,
    records: &[&MatchRecord],
) -> Result<HashMap<String, i64>> {
    let mut players = BTreeMap::new();
    for seat in records.iter().flat_map(|record| &record.seats) {
        if let Some(name) = seat.who.ranked_name() {
            players.insert(name.to_lowercase(), (name, seat.who.account));
        }
    }
    let rows = players.into_iter().map(|(key, (name, account))| row![key, name, account]).collect();
    let then = "ON CONFLICT (key) DO UPDATE SET name = players.name RETURNING key, id";
    let rows = insert(connection, "players (key, name, account)", rows, then).await?;
    rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
}
