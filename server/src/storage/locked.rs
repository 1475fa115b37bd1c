//! Moves the standings as new matches are stored.
//!
//! Pods may finish matches for the same players at once. Each transaction locks the rows that it
//! will change before it reads them, and always in key order, so none deadlocks or loses a change.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sqlx::Row;

use super::{
    Connection, MatchRecord, Result, SeatRecord,
    ladders::Ladder,
    rows::{insert, row},
    standings::{Finish, MatchToCount, Standings},
};
use crate::base::Unrated;

/// What a match has meant for one seat.
pub(super) struct SeatOutcome {
    /// A guest has no id.
    pub player: Option<i64>,
    /// The rating afterwards, or why it has not changed.
    pub rating: Result<f64, Unrated>,
}

/// The standings that a batch of matches touches, locked and held in memory.
pub(super) struct LockedStandings {
    players: Players,
    standings: Standings,
}

impl LockedStandings {
    pub async fn lock(connection: &mut Connection, records: &[&MatchRecord]) -> Result<Self> {
        let players = Players::lock(connection, records).await?;
        let mut keys = BTreeSet::new();
        for record in records {
            let seats = record.seats.iter().map(|seat| players.finish(seat));
            keys.extend(seats.filter_map(|seat| seat.key(&Ladder::of(record))));
        }
        Ok(Self { players, standings: Standings::lock(connection, keys).await? })
    }

    /// Counts and rates a match. The outcomes are in the order of its seats.
    pub fn enter(&mut self, record: &MatchRecord) -> Vec<SeatOutcome> {
        let to_count = MatchToCount {
            ladder: Ladder::of(record),
            solo: record.solo,
            ended_ms: record.ended_ms,
            seats: record.seats.iter().map(|seat| self.players.finish(seat)).collect(),
        };
        let seats = to_count.seats.iter().zip(self.standings.enter(&to_count));
        seats.map(|(seat, rating)| SeatOutcome { player: seat.player, rating }).collect()
    }

    pub async fn save(self, connection: &mut Connection) -> Result<()> {
        self.standings.save(connection).await
    }
}

/// By ranked name in lower case: each player's id, and whether its account is void.
struct Players(HashMap<String, (i64, bool)>);

impl Players {
    /// Everyone in `records` who is not a guest. A house bot gets its id with its first result.
    async fn lock(connection: &mut Connection, records: &[&MatchRecord]) -> Result<Self> {
        let mut named = BTreeMap::new();
        for seat in records.iter().flat_map(|record| &record.seats) {
            if let Some(name) = seat.who.ranked_name() {
                named.insert(name.to_lowercase(), (name, seat.who.account));
            }
        }
        let rows = named.into_iter().map(|(key, (name, account))| row![key, name, account]);
        let then = "ON CONFLICT (key) DO UPDATE SET name = players.name RETURNING key, id,
            (SELECT COUNT(void_reason) FROM accounts WHERE accounts.id = players.account)";
        let mut players = HashMap::new();
        for row in insert(connection, "players (key, name, account)", rows.collect(), then).await? {
            players.insert(row.try_get(0)?, (row.try_get(1)?, row.try_get::<i64, _>(2)? > 0));
        }
        Ok(Self(players))
    }

    fn finish(&self, seat: &SeatRecord) -> Finish {
        let known = seat.who.ranked_name().and_then(|name| self.0.get(&name.to_lowercase()));
        Finish {
            player: known.map(|(id, _)| *id),
            version: seat.version,
            account: seat.who.account,
            placing: seat.placing,
            unrated: seat.unrated,
            played: seat.played,
            void: known.is_some_and(|(_, void)| *void),
        }
    }
}
