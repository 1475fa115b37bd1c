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

/// Whose standing it is. On a hosted ladder each version of a player has its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    ladder: Ladder,
    player: i64,
    version: Option<i64>,
}

impl Key {
    fn cells(&self) -> Vec<Cell> {
        let Ladder { game, season, variant } = &self.ladder;
        let mut cells = row![game, season, variant, self.player];
        cells.extend(self.version.map(Cell::from));
        cells
    }
}

/// A player who may be rated, the index of its seat, and whether it won.
type Candidate = (Key, usize, bool);

/// A table of standings, and its columns.
struct Table {
    is_hosted: bool,
    name: &'static str,
    key: &'static str,
    totals: &'static str,
}

const TABLES: [Table; 2] = [
    Table {
        is_hosted: false,
        name: "standings",
        key: "game, season, variant, player",
        totals: "games, wins, best_score, rated_games, rated_wins, mu, sigma, rating, meetings",
    },
    Table {
        is_hosted: true,
        name: "hosted_standings",
        key: "game, season, variant, player, version",
        totals: "games, wins, best_score, rated_games, rated_wins, mu, sigma, rating",
    },
];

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
        let ladder = Ladder::read(row)?;
        let (version, meetings) = match ladder.is_hosted() {
            true => (row.try_get("version")?, None),
            false => (None, row.try_get("meetings")?),
        };
        let key = Key { ladder, player: row.try_get("player")?, version };
        let skill = Option::zip(row.try_get("mu")?, row.try_get("sigma")?);
        let standing = Self {
            games: row.try_get("games")?,
            wins: row.try_get("wins")?,
            best_score: row.try_get("best_score")?,
            rated_games: row.try_get("rated_games")?,
            rated_wins: row.try_get("rated_wins")?,
            skill: skill.map(|(rating, uncertainty)| Skill { rating, uncertainty }),
            rating: row.try_get("rating")?,
            meetings: Meetings::from_json(meetings),
        };
        Ok((key, standing))
    }

    fn row((key, totals): (&Key, &Self)) -> Vec<Cell> {
        let mut cells = key.cells();
        cells.extend(row![
            totals.games,
            totals.wins,
            totals.best_score,
            totals.rated_games,
            totals.rated_wins,
            totals.skill.map(|skill| skill.rating),
            totals.skill.map(|skill| skill.uncertainty),
            totals.rating,
        ]);
        cells.extend(key.version.is_none().then(|| totals.meetings.to_json().into()));
        cells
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
    /// Only a hosted match has versions.
    pub version: Option<i64>,
    pub account: Option<i64>,
    pub placing: Placing,
    /// Why it cannot be rated. With `None`, that still depends on its opponents.
    pub unrated: Option<Unrated>,
    pub played: bool,
    pub void: bool,
}

impl Finish {
    /// The standing that it counts for, if any. A version's holds only its matches on the ladder.
    pub fn key(&self, ladder: &Ladder) -> Option<Key> {
        let is_left_out = self.void || (self.version.is_some() && self.unrated.is_some());
        let player = self.player.filter(|_| !is_left_out)?;
        Some(Key { ladder: ladder.clone(), player, version: self.version })
    }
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
        let mut standings = BTreeMap::new();
        for Table { is_hosted, name, key, totals } in TABLES {
            let rows = keys.iter().filter(|it| it.ladder.is_hosted() == is_hosted).map(Key::cells);
            // The update changes nothing. It is there to lock and return a row that exists.
            let then = format!(
                "ON CONFLICT ({key}) DO UPDATE SET games = {name}.games RETURNING {key}, {totals}"
            );
            for row in insert(connection, &format!("{name} ({key})"), rows.collect(), &then).await?
            {
                standings.extend([Standing::read(&row)?]);
            }
        }
        for key in keys.iter().filter(|key| key.version.is_some()) {
            if standings[key].skill.is_none() {
                standings.extend(predecessor(connection, key).await?);
            }
        }
        Ok(Self(standings))
    }

    fn standing(&mut self, key: &Key) -> &mut Standing {
        self.0.entry(key.clone()).or_default()
    }

    /// A version that is not yet rated has its predecessor's mean, and a newcomer's deviation.
    fn skill(&self, key: &Key) -> Skill {
        let versions = self.0.range(Key { version: None, ..key.clone() }..=key.clone());
        match versions.rev().find_map(|(rated, standing)| Some((rated, standing.skill?))) {
            Some((rated, skill)) if rated == key => skill,
            Some((_, skill)) => Skill { rating: skill.rating, ..Skill::new() },
            None => Skill::new(),
        }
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
            if let Some(key) = seat.key(&of.ladder) {
                let standing = self.standing(&key);
                standing.games += i64::from(!is_copy);
                standing.wins += i64::from(!is_copy && placing.won);
                standing.best_score = standing.best_score.max(Some(placing.score));
                candidates.extend(unrated.is_none().then_some((key, index, placing.won)));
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
        let contestant = |(key, index, _): &Candidate| {
            let Finish { account, placing, played, .. } = of.seats[*index];
            Contestant {
                owner: account.map_or(Owner::House(key.player), Owner::Account),
                skill: self.skill(key),
                rank: placing.rank,
                played,
                forfeit: placing.forfeit,
                is_fixed: key.version.is_some(),
            }
        };
        let contestants: Vec<_> = candidates.iter().map(contestant).collect();
        let field = rating::field(&contestants);
        let rate = |(own, (key, index, won)): (&Contestant, &Candidate)| {
            let standing = self.standing(key);
            standing.meetings.fade(of.ended_ms);
            // No one chooses a hosted match's opponents, so every meeting is worth the same.
            if own.is_fixed {
                standing.meetings = Meetings::default();
            }
            let skill = match of.solo {
                true => None,
                false => Some(rating::after_match(own, &field, &mut standing.meetings)?),
            };
            Some((*index, standing.rate(*won, skill)))
        };
        contestants.iter().zip(candidates).filter_map(rate).collect()
    }

    pub async fn save(self, connection: &mut Connection) -> Result<()> {
        for Table { is_hosted, name, key, totals } in TABLES {
            let rows = self.0.iter().filter(|(it, _)| it.ladder.is_hosted() == is_hosted);
            let rows = rows.map(Standing::row).collect();
            let set = totals.split(", ").map(|column| format!("{column} = excluded.{column}"));
            let set = Vec::from_iter(set).join(", ");
            let then = format!("ON CONFLICT ({key}) DO UPDATE SET {set}");
            insert(connection, &format!("{name} ({key}, {totals})"), rows, &then).await?;
        }
        Ok(())
    }
}

/// The standing of the player's latest rated version before that of `key`.
async fn predecessor(connection: &mut Connection, key: &Key) -> Result<Option<(Key, Standing)>> {
    let query = sqlx::query(
        "SELECT * FROM hosted_standings WHERE game = $1 AND season = $2 AND variant = $3
            AND player = $4 AND version < $5 AND mu IS NOT NULL ORDER BY version DESC LIMIT 1",
    );
    let query = query.bind(&key.ladder.game).bind(&key.ladder.season).bind(&key.ladder.variant);
    let row = query.bind(key.player).bind(key.version).fetch_optional(connection).await?;
    row.as_ref().map(Standing::read).transpose()
}
