//! Stores finished matches, and moves the standings in the same transaction.
//!
//! Pods may finish matches for the same players at once. Each transaction locks the standings that
//! it will change before it reads them, and always in key order, so none deadlocks or loses a change.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    time::Duration,
};

use serde_json::Value;
use sqlx::{AnyConnection, Row, any::AnyRow};
use tenhertz_shared::game::Placing;

use super::{
    Result, Store,
    rating::{self, Skill},
    rows::{Cell, insert, row},
};
use crate::base::{Identity, Terms};

/// Gives up on a connection that has gone silent, so that the caller can try another.
const RECORD_TIMEOUT: Duration = Duration::from_secs(30);

/// A finished match.
#[derive(Clone, Debug)]
pub(crate) struct MatchRecord {
    /// Shown as `m` and this number.
    pub(crate) number: u64,
    pub(crate) game: String,
    pub(crate) variant: String,
    pub(crate) terms: Terms,
    pub(crate) rules_version: u32,
    pub(crate) room: String,
    pub(crate) options: Value,
    pub(crate) seed: u64,
    /// Whether the game is ranked by win rate.
    pub(crate) solo: bool,
    pub(crate) started_ms: u64,
    pub(crate) ended_ms: u64,
    pub(crate) ticks: u64,
    pub(crate) seats: Vec<SeatRecord>,
}

/// How one seat fared.
#[derive(Clone, Debug)]
pub(crate) struct SeatRecord {
    pub(crate) who: Identity,
    pub(crate) placing: Placing,
    /// Whether it may be rated. It is, if the game is solo or another player may be too.
    pub(crate) rated: bool,
}

impl Store {
    /// Stores all of `records` whose numbers are new, in order, or none of them. Repeating a call is safe.
    ///
    /// If the error is not transient, some record can never be stored: store each alone to find it.
    pub(crate) async fn record_all(&self, records: &[MatchRecord]) -> Result<()> {
        let write = async {
            let mut transaction = self.begin().await?;
            let fresh = insert_matches(&mut transaction, records).await?;
            let mut locked = LockedStandings::lock(&mut transaction, &fresh).await?;
            let results = fresh.iter().flat_map(|record| locked.enter(record)).collect();
            let into = "results (number, seat, game, season, ended_ms, player, name, rank, score,
                won, forfeit, rating)";
            insert(&mut transaction, into, results, "").await?;
            locked.save(&mut transaction).await?;
            Ok(transaction.commit().await?)
        };
        tokio::time::timeout(RECORD_TIMEOUT, write).await?
    }
}

/// Returns the records that were not there before.
async fn insert_matches<'r>(
    connection: &mut AnyConnection,
    records: &'r [MatchRecord],
) -> Result<Vec<&'r MatchRecord>> {
    let into = "matches (number, game, variant, season, rules_version, room, options, seed,
        started_ms, ended_ms, ticks, admission, purpose)";
    let rows = records.iter().map(match_row).collect();
    let inserted =
        insert(connection, into, rows, "ON CONFLICT DO NOTHING RETURNING number").await?;
    let numbers = inserted.iter().map(|row| row.try_get(0).map(i64::cast_unsigned));
    let mut fresh = numbers.collect::<Result<HashSet<_>, _>>()?;
    Ok(records.iter().filter(|record| fresh.remove(&record.number)).collect())
}

fn match_row(record: &MatchRecord) -> Vec<Cell> {
    row![
        record.number,
        &record.game,
        &record.variant,
        &*record.terms.season,
        record.rules_version,
        &record.room,
        record.options.to_string(),
        record.seed,
        record.started_ms,
        record.ended_ms,
        record.ticks,
        record.terms.admission.name(),
        record.terms.purpose.name(),
    ]
}

/// A game, season, variant and player.
type Key = (String, String, String, i64);

fn key(record: &MatchRecord, player: i64) -> Key {
    (record.game.clone(), record.terms.season.to_string(), record.variant.clone(), player)
}

const STANDING_COLUMNS: &str = "game, season, variant, player, games, wins, best_score,
    rated_games, rated_wins, mu, sigma, rating";

/// One player's totals under one [`Key`].
struct Standing {
    games: i64,
    wins: i64,
    best_score: Option<i64>,
    rated_games: i64,
    rated_wins: i64,
    skill: Option<Skill>,
    rating: Option<f64>,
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
        ]
    }

    fn count(&mut self, placing: Placing) {
        self.games += 1;
        self.wins += i64::from(placing.won);
        self.best_score = self.best_score.max(Some(placing.score));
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

/// The standings that a batch of matches touches, locked and held in memory.
struct LockedStandings {
    /// Ids, by [`Identity::ranked_name`] in lower case.
    players: HashMap<String, i64>,
    standings: BTreeMap<Key, Standing>,
}

impl LockedStandings {
    async fn lock(connection: &mut AnyConnection, records: &[&MatchRecord]) -> Result<Self> {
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

    /// Counts and rates a match, and returns its rows for the results table.
    fn enter(&mut self, record: &MatchRecord) -> Vec<Vec<Cell>> {
        let ratings = self.rate(record);
        let result = |seat: &SeatRecord| {
            let (player, placing) = (self.player(seat), seat.placing);
            if let Some(player) = player {
                self.standing(record, player).count(placing);
            }
            row![
                record.number,
                placing.seat.0,
                &record.game,
                &*record.terms.season,
                record.ended_ms,
                player,
                &seat.who.name,
                placing.rank,
                placing.score,
                placing.won,
                placing.forfeit,
                ratings.get(&placing.seat.0).copied(),
            ]
        };
        record.seats.iter().map(result).collect()
    }

    /// Returns the new ratings, by seat.
    fn rate(&mut self, record: &MatchRecord) -> HashMap<u32, f64> {
        let candidates = record.seats.iter().filter(|seat| seat.rated);
        let mut rated: Vec<_> =
            candidates.filter_map(|seat| Some((self.player(seat)?, seat.placing))).collect();
        // A house bot may hold several seats. Rating it by its best would flatter it.
        rated.sort_by_key(|(player, placing)| (*player, placing.seat));
        rated.dedup_by_key(|(player, _)| *player);

        let skills = if record.solo {
            Vec::new()
        } else if rated.len() < 2 {
            return HashMap::new();
        } else {
            let before = |&(player, placing): &(i64, Placing)| {
                (self.standing(record, player).skill.unwrap_or_default(), placing.rank)
            };
            rating::after_match(&rated.iter().map(before).collect::<Vec<_>>())
        };
        let update = |(index, (player, placing)): (usize, (i64, Placing))| {
            let skill = skills.get(index).copied();
            (placing.seat.0, self.standing(record, player).rate(placing.won, skill))
        };
        rated.into_iter().enumerate().map(update).collect()
    }

    async fn save(self, connection: &mut AnyConnection) -> Result<()> {
        let rows = self.standings.into_iter().map(Standing::row).collect();
        let then = "ON CONFLICT (game, season, variant, player) DO UPDATE SET
            games = excluded.games, wins = excluded.wins, best_score = excluded.best_score,
            rated_games = excluded.rated_games, rated_wins = excluded.rated_wins,
            mu = excluded.mu, sigma = excluded.sigma, rating = excluded.rating";
        insert(connection, &format!("standings ({STANDING_COLUMNS})"), rows, then).await.map(drop)
    }
}

/// The id of everyone in `records` who is not a guest. A house bot gets one with its first result.
async fn player_ids(
    connection: &mut AnyConnection,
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
