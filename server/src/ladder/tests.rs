//! The ladder on a real database, with made-up results in place of the sandbox's.

use std::time::Duration;

use rand::RngExt;
use serde_json::json;
use tenhertz_shared::game::{Placing, Seat};

use super::{play::*, *};
use crate::{
    base::{Identity, Timing, now_ms},
    bots::sandbox::{Failure, Report},
    storage::{
        tests::{Database, member, on_both_databases},
        *,
    },
};

on_both_databases!(
    ten_versions_are_put_in_order_and_then_it_rests,
    a_version_starts_from_its_predecessor_and_void_gives_the_same_ratings,
    each_rule_set_has_versions_and_a_ladder_of_its_own,
    a_failed_trial_leaves_the_last_good_version_active,
    a_version_that_keeps_failing_is_benched,
    a_job_is_stored_once_however_many_play_it,
    uploads_and_challenges_are_limited,
    forgetting_erases_source_and_reports,
);

const LEASE: Duration = Duration::from_secs(600);

struct Site {
    store: Store,
    ladder: Arc<Ladder>,
    game: &'static str,
    rules: Option<&'static str>,
}

impl Site {
    /// Its accounts may hand in five versions an hour, and have 1 MiB for them.
    async fn new(database: &Database, game: &'static str) -> Self {
        let store = database.open().await;
        let games = Games::bundled(&Default::default(), Duration::from_secs(60)).unwrap();
        let limits =
            Limits { max_uploads_per_hour: 5, max_source_megabytes: 1, ..Limits::standard() };
        let ladder = Ladder::new(store.clone(), &games, "default", true, &limits, [7; 32]);
        Self { store, ladder: ladder.unwrap(), game, rules: None }
    }

    async fn upload(&self, who: &Identity) -> Result<i64, String> {
        let (account, player, zip) = (who.account.unwrap(), &who.name, b"source".to_vec());
        let version = NewVersion { account, player, language: "wasm".into(), runtime: None, zip };
        let game = self.ladder.game(self.game, self.rules).unwrap();
        self.ladder.add_version(game, version).await.map_err(|error| error.message)
    }

    async fn accepted(&self, who: &Identity) -> i64 {
        let version = self.upload(who).await.unwrap();
        self.finish(&self.claim().await, |_| 0, None).await;
        version
    }

    async fn claim(&self) -> Job {
        self.store.claim_job(LEASE).await.unwrap().unwrap()
    }

    /// The ladder's next match, unless it rests.
    async fn next(&self) -> Option<Job> {
        self.ladder.fill_queue().await.unwrap();
        self.store.claim_job(LEASE).await.unwrap()
    }

    /// Stores `job` with these scores, and with this failure for each version.
    async fn finish(
        &self,
        job: &Job,
        score: impl FnMut(&JobSeat) -> i64,
        failure: Option<&str>,
    ) -> bool {
        let terms = terms(job);
        let scores = Vec::from_iter(job.seats.iter().map(|(seat, _)| seat).map(score));
        let seat = |(index, (_, who)): (usize, &(_, Identity))| {
            let rank = 1 + scores.iter().filter(|other| **other > scores[index]).count() as u32;
            SeatRecord {
                who: who.clone(),
                placing: Placing::new(Seat::at(index), rank, scores[index], rank == 1, false),
                unrated: terms.unrated,
                played: true,
                timing: Timing::default(),
                version: None,
            }
        };
        let record = MatchRecord {
            number: job.id.cast_unsigned(),
            game: self.game.into(),
            variant: "as the worker sees it".into(),
            seats: job.seats.iter().enumerate().map(seat).collect(),
            terms,
            rules_version: 1,
            world: None,
            room: "r1".into(),
            options: json!({}),
            seed: job.seed,
            solo: false,
            started_ms: now_ms(),
            ended_ms: now_ms(),
            ticks: 1,
        };
        let failure = failure.map(|cause| json!({ "cause": cause }));
        let failure: Option<Failure> = failure.map(|it| serde_json::from_value(it).unwrap());
        let report = |(seat, _): &(JobSeat, _)| {
            let report = Report { failure: failure.clone(), ..Report::default() };
            matches!(seat, JobSeat::Version(_)).then_some(report)
        };
        let result = job_result(job, record, b"replay", job.seats.iter().map(report).collect());
        self.store.finish_job(job, &result).await.unwrap()
    }

    async fn active(&self) -> Vec<ActiveVersion> {
        self.ladder.active_versions(self.ladder.game(self.game, self.rules).unwrap()).await.unwrap()
    }

    async fn active_ids(&self) -> Vec<i64> {
        self.active().await.iter().map(|version| version.id).collect()
    }
}

/// A version's id, and 0 for a bundled bot.
fn by_id(seat: &JobSeat) -> i64 {
    if let JobSeat::Version(id) = seat { *id } else { 0 }
}

async fn ten_versions_are_put_in_order_and_then_it_rests(database: &Database) {
    let site = Site::new(database, "rogue").await;
    // Of two neighbours in strength, the better wins two rounds in three.
    let strengths = [30, 90, 10, 60, 100, 20, 80, 40, 70, 50];
    for strength in strengths {
        site.accepted(&member(&site.store, &format!("bot{strength}")).await).await;
    }
    let (mut luck, mut matches) = (ChaCha20Rng::seed_from_u64(1), 0);
    while let Some(job) = site.next().await {
        let strength = |seat: &JobSeat| [&[0][..], &strengths].concat()[by_id(seat) as usize];
        site.finish(&job, |seat| strength(seat) + luck.random_range(0..55), None).await;
        matches += 1;
    }
    let mut active = site.active().await;
    active.sort_by(|a, b| (a.mean - 3.0 * a.deviation).total_cmp(&(b.mean - 3.0 * b.deviation)));
    let order = Vec::from_iter(active.iter().map(|version| strengths[version.id as usize - 1]));
    assert!(order.is_sorted() && order.len() == 10, "{active:#?}");
    // It would take at least 625 for each to reach the most matches that a version plays.
    assert!((50..600).contains(&matches), "{matches} matches");
    assert!(!site.ladder.fill_queue().await.unwrap());
    let board = Board::new(&site.ladder.games[0].rules.info(), "default", None);
    assert_eq!(site.store.leaderboard(board, Window::first(1)).await.unwrap(), []);
}

async fn a_version_starts_from_its_predecessor_and_void_gives_the_same_ratings(
    database: &Database,
) {
    let site = Site::new(database, "tictactoe").await;
    let ada = member(&site.store, "ada").await;
    site.accepted(&ada).await;
    for _ in 0..8 {
        site.finish(&site.next().await.unwrap(), by_id, None).await;
    }
    let first = site.active().await.remove(0);
    assert!(first.games == 8 && first.mean > 30.0 && first.deviation < 7.0, "{first:?}");

    site.accepted(&ada).await;
    let second = site.active().await.remove(0);
    assert_eq!((second.games, second.mean, second.deviation), (0, first.mean, 25.0 / 3.0));
    site.finish(&site.next().await.unwrap(), by_id, None).await;
    let rated = site.active().await.remove(0);
    assert!(rated.mean > first.mean && rated.deviation > first.deviation, "{rated:?}");

    let loss = site.next().await.unwrap();
    site.finish(&loss, |seat| -by_id(seat), None).await;
    assert!(site.active().await[0].mean < rated.mean);
    site.store.set_void(Voidable::Match(loss.id), Some("a test")).await.unwrap();
    site.store.recompute_ladders(None).await.unwrap();
    let again = site.active().await.remove(0);
    assert_eq!((again.games, again.mean, again.deviation), (1, rated.mean, rated.deviation));
}

async fn each_rule_set_has_versions_and_a_ladder_of_its_own(database: &Database) {
    let classic = Site::new(database, "rogue").await;
    let shrines = Site { rules: Some("shrines"), ..Site::new(database, "rogue").await };
    let store = &classic.store;
    let (ada, bob) = (member(store, "ada").await, member(store, "bob").await);
    let old = classic.accepted(&ada).await;
    let new = [shrines.accepted(&ada).await, shrines.accepted(&bob).await];
    assert_eq!((classic.active_ids().await, shrines.active_ids().await), (vec![old], new.into()));
    let listed = store.versions(Viewer::Admin, Some("rogue"), "default", Window::first(9)).await;
    let files = Vec::from_iter(listed.unwrap().iter().map(Version::file_name));
    assert_eq!(files, ["bob-rogue-shrines-v1.zip", "ada-rogue-shrines-v1.zip", "ada-rogue-v1.zip"]);

    shrines.ladder.challenge(ada.account.unwrap(), new[0], "bob").await.unwrap();
    let challenge = shrines.claim().await;
    let mut seats = Vec::from_iter(challenge.seats.iter().map(|(seat, _)| by_id(seat)));
    seats.sort_unstable();
    assert_eq!(seats, [0, 0, new[0], new[1]]);

    for _ in 0..2 {
        let job = classic.next().await.unwrap();
        let has = |id| job.seats.iter().any(|(seat, _)| by_id(seat) == id);
        assert_eq!(new.map(has), [!has(old); 2]);
        assert_eq!(
            job.setting.variant,
            if has(old) { "hosted/standard" } else { "hosted/shrines" }
        );
        assert!((4..=8).contains(&job.seats.len()));
        classic.finish(&job, by_id, None).await;
    }
    for (rules, expected) in [(None, vec!["ada"]), (Some("shrines"), vec!["bob", "ada"])] {
        let board = Board::new(&classic.ladder.games[0].rules.info(), "default", rules);
        let entries = store.hosted_leaderboard(board, Window::first(20)).await.unwrap();
        let names = entries.iter().filter(|entry| !entry.house).map(|entry| &entry.name);
        assert_eq!(Vec::from_iter(names), expected);
        // Each version's trial, and one match on the ladder.
        let latest = store.latest_hosted_matches("rogue", rules, "default", Window::first(9)).await;
        assert_eq!(latest.unwrap().len(), expected.len() + 1);
    }
}

async fn a_failed_trial_leaves_the_last_good_version_active(database: &Database) {
    let site = Site::new(database, "tictactoe").await;
    let (ada, bob) = (member(&site.store, "ada").await, member(&site.store, "bob").await);
    let (account, first) = (ada.account.unwrap(), site.accepted(&ada).await);
    let faulty = site.upload(&ada).await.unwrap();
    site.finish(&site.claim().await, by_id, Some("SyntaxError")).await;
    site.upload(&ada).await.unwrap();
    site.store.fail_job(&site.claim().await, "the sandbox died").await.unwrap();
    assert_eq!(site.active_ids().await, [first]);
    assert_eq!(site.ladder.activate(account, faulty).await.unwrap_err().status, 409);

    // The later of two versions stays active, whichever trial ends last.
    let (_, latest) = (site.upload(&ada).await, site.upload(&ada).await.unwrap());
    for job in [site.claim().await, site.claim().await].iter().rev() {
        site.finish(job, by_id, None).await;
    }
    assert_eq!(site.active_ids().await, [latest]);

    assert_eq!(site.ladder.activate(bob.account.unwrap(), first).await.unwrap_err().status, 404);
    site.ladder.activate(account, first).await.unwrap();
    assert_eq!(site.active_ids().await, [first]);
}

async fn a_version_that_keeps_failing_is_benched(database: &Database) {
    let site = Site::new(database, "tictactoe").await;
    let ada = member(&site.store, "ada").await;
    let (version, crash) = (site.accepted(&ada).await, Some("KeyError"));
    for failure in [crash, crash, None, crash, crash, crash] {
        site.finish(&site.next().await.unwrap(), by_id, failure).await;
    }
    assert!(site.next().await.is_none());
    site.ladder.activate(ada.account.unwrap(), version).await.unwrap();
    assert!(site.next().await.is_some());
}

async fn a_job_is_stored_once_however_many_play_it(database: &Database) {
    let site = Site::new(database, "tictactoe").await;
    site.accepted(&member(&site.store, "ada").await).await;
    site.ladder.fill_queue().await.unwrap();
    let lapsed = site.store.claim_job(Duration::ZERO).await.unwrap().unwrap();
    let claims = futures::future::join_all((0..4).map(|_| site.store.claim_job(LEASE))).await;
    let claims = Vec::from_iter(claims.into_iter().filter_map(Result::unwrap));
    let [held] = &claims[..] else { panic!("{claims:?}") };
    assert_eq!((held.id, held.attempt), (lapsed.id, 2));
    assert!(!site.store.renew_job(&lapsed, LEASE).await.unwrap());
    assert!(site.store.renew_job(held, LEASE).await.unwrap());

    let stored = tokio::join!(site.finish(held, by_id, None), site.finish(&lapsed, by_id, None));
    assert!(stored.0 != stored.1);
    assert_eq!(site.active().await[0].games, 1);
    assert_eq!(site.store.replay_size(held.id.cast_unsigned()).await.unwrap(), Some(6));
}

async fn uploads_and_challenges_are_limited(database: &Database) {
    let site = Site::new(database, "tictactoe").await;
    let (ada, bob) = (member(&site.store, "ada").await, member(&site.store, "bob").await);
    let mut version = 0;
    for _ in 0..5 {
        version = site.accepted(&ada).await;
    }
    let refusal = site.upload(&ada).await.unwrap_err();
    assert!(refusal.starts_with("an account may hand in 5 versions an hour; try again in"));

    site.accepted(&bob).await;
    database.run("UPDATE versions SET bytes = 1048575").await;
    assert!(site.upload(&bob).await.unwrap_err().contains("more than the 1 MiB"));

    let challenge = async |name| site.ladder.challenge(ada.account.unwrap(), version, name).await;
    assert!(challenge("bbo").await.unwrap_err().message.contains("bob"));
    assert_eq!(challenge("ada").await.unwrap_err().status, 400);
    for opponent in ["Bob", "perfect", "house/random"].repeat(10) {
        challenge(opponent).await.unwrap();
    }
    assert_eq!(challenge("bob").await.unwrap_err().status, 429);
    site.finish(&site.claim().await, by_id, None).await;
    assert!(site.active().await.iter().all(|version| version.games == 0));
}

async fn forgetting_erases_source_and_reports(database: &Database) {
    let site = Site::new(database, "tictactoe").await;
    let ada = member(&site.store, "ada").await;
    let version = site.accepted(&ada).await;
    let in_play = site.next().await.unwrap();
    assert_eq!(database.count("reports").await, 1);

    site.store.forget_account(ada.account.unwrap()).await.unwrap();
    site.finish(&in_play, by_id, Some("written by ada")).await;
    assert_eq!(site.store.program(version).await.unwrap().2, None);
    for nothing in ["reports", "versions WHERE cause IS NOT NULL", "results WHERE name = 'ada'"] {
        assert_eq!(database.count(nothing).await, 0, "{nothing}");
    }
    assert!(site.next().await.is_none());
}
