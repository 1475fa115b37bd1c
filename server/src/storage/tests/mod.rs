//! One suite for both databases. `.ci/suites/postgres` runs the PostgreSQL half.

mod fairness;
mod opening;
mod replays;
mod results;
mod transfer;
mod void;

use serde_json::json;
use sqlx::{AssertSqlSafe, Executor};
use tempfile::TempDir;
use tenhertz_shared::game::{Placing, Seat};

use super::{connect::Location, *};
use crate::base::{Admission, Identity, Terms, Timing, Unrated, random_bytes};

/// Runs each `async fn(&Database)` that it names against SQLite, and against PostgreSQL.
macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {$(
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn $test() {
                super::$test(&$crate::storage::tests::Database::sqlite()).await;
            }
        )+}
        mod postgres {$(
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            #[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
            async fn $test() {
                super::$test(&$crate::storage::tests::Database::postgres().await).await;
            }
        )+}
    };
}
pub(crate) use on_both_databases;

/// A new, empty database.
pub(crate) struct Database {
    pub(crate) location: String,
    folder: TempDir,
}

impl Database {
    pub(crate) fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { location: folder.path().join("a b?#%20é.db").display().to_string(), folder }
    }

    pub(crate) async fn postgres() -> Self {
        let server = std::env::var("POSTGRES_URL").expect("POSTGRES_URL is set");
        let name = format!("test_{}", hex::encode(random_bytes::<6>()));
        run(&server, &format!("CREATE DATABASE {name}")).await;
        let location = format!("{}/{name}?sslmode=require", server.rsplit_once('/').unwrap().0);
        Self { location, folder: tempfile::tempdir().unwrap() }
    }

    pub(crate) async fn open(&self) -> Store {
        Store::open(&self.location).await.unwrap()
    }

    pub(crate) async fn run(&self, sql: &str) {
        run(&self.location, sql).await;
    }

    /// How many there are of `rows`, which is a table and any conditions.
    pub(crate) async fn count(&self, rows: &str) -> i64 {
        let mut connection = Location::parse(&self.location).unwrap().connect().await.unwrap();
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}")));
        query.fetch_one(&mut connection).await.unwrap()
    }
}

async fn run(location: &str, sql: &str) {
    let mut connection = Location::parse(location).unwrap().connect().await.unwrap();
    connection.execute(AssertSqlSafe(sql)).await.unwrap();
    connection.close().await.unwrap();
}

impl Store {
    async fn record(&self, record: &MatchRecord) -> Result<()> {
        self.record_all(std::slice::from_ref(record)).await
    }
}

fn guest(name: &str) -> Identity {
    let name = format!("~{name}");
    Identity { key: name.clone(), name, account: None, bot: None, house: false }
}

fn house(bot: &str) -> Identity {
    Identity { name: format!("house/{bot}"), bot: Some(bot.into()), house: true, ..guest(bot) }
}

pub(crate) async fn member(store: &Store, name: &str) -> Identity {
    let hashes = PasswordHashes { exact: None, folded: "unused".into() };
    let account = store.create_account(name, &hashes).await.unwrap().unwrap();
    Identity { name: name.into(), account: Some(account.id), ..guest(name) }
}

fn ladder(season: &str) -> Terms {
    Terms::new(Admission::Public, true, season.into())
}

/// A rated match that `players` finished in this order, the first with 10 points a player.
fn finished(number: u64, players: &[&Identity]) -> MatchRecord {
    let seat = |(index, who): (usize, &&Identity)| {
        let score = 10 * (players.len() - index) as i64;
        let placing = Placing::new(Seat::at(index), index as u32 + 1, score, index == 0, false);
        SeatRecord {
            who: (*who).clone(),
            placing,
            unrated: None,
            played: true,
            timing: Timing::default(),
            version: None,
        }
    };
    MatchRecord {
        number,
        game: "chess".into(),
        variant: "classic".into(),
        terms: ladder("default"),
        rules_version: 3,
        world: None,
        room: "r1".into(),
        options: json!({"size": 8}),
        seed: u64::MAX,
        solo: false,
        started_ms: 1_700_000_000_000,
        ended_ms: 1_700_000_001_000 + number,
        ticks: 10,
        seats: players.iter().enumerate().map(seat).collect(),
    }
}

const CHESS: Board =
    Board { game: "chess", season: "default", variant: "classic", all_variants: true };

async fn board(store: &Store, board: Board<'_>) -> Vec<Entry> {
    store.leaderboard(board, Window::first(1000)).await.unwrap()
}

/// Each entry's name, games and whether it is rated.
async fn outline(store: &Store, which: Board<'_>) -> Vec<String> {
    let line = |entry: Entry| {
        let rated = if entry.rating.is_some() { "rated" } else { "unrated" };
        format!("{} {} {rated}", entry.name, entry.games)
    };
    board(store, which).await.into_iter().map(line).collect()
}

fn chunk(number: u64, position: u32, data: &'static [u8], last: bool) -> ReplayChunk {
    let last = last.then(|| Retention { priority: Priority::Rated, players: number.to_string() });
    ReplayChunk { number, position, data: data.into(), last }
}

async fn replay_bytes(store: &Store, number: u64) -> Option<Vec<u8>> {
    use futures::TryStreamExt;
    let (size, chunks) = store.replay(number).await.unwrap()?;
    let bytes = chunks.try_collect::<Vec<_>>().await.unwrap().concat();
    assert_eq!(size, bytes.len() as u64);
    Some(bytes)
}
