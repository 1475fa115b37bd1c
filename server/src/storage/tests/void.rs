//! Void results count nowhere: ratings and totals are as if they had never been stored.

use std::time::Instant;

use rand::{SeedableRng, prelude::*};
use rand_chacha::ChaCha8Rng;

use super::*;

on_both_databases!(
    voiding_a_match_is_as_if_it_was_never_played,
    a_void_account_is_as_if_it_was_not_in_its_matches,
    recomputing_allows_for_what_other_pods_do_meanwhile,
    a_match_stored_after_its_player_was_forgotten_is_anonymous,
);

const SEEDS: u64 = 4;

/// Three accounts, a bot of the first, two house bots and a guest.
async fn players(store: &Store) -> Vec<Identity> {
    let mut all = Vec::new();
    for name in ["ada", "bo", "cy"] {
        all.push(member(store, name).await);
    }
    all.push(Identity::of_account(all[0].account.unwrap(), "ada/v2".into()));
    all.extend([house("simple"), house("advanced"), guest("di")]);
    all
}

/// Matches of every kind, which are stored in another order than that of their numbers or times.
fn random_matches(seed: u64, count: u64, players: &[Identity]) -> Vec<MatchRecord> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let one = |number| {
        let solo = random.random_ratio(1, 5);
        let mut seated: Vec<_> = players.iter().chain([&players[4]]).collect();
        seated.shuffle(random);
        seated.truncate(if solo { 1 } else { random.random_range(2..=5) });
        let mut record = finished(seed * 1_000_000 + number, &seated);
        (record.solo, record.terms) = (solo, ladder(&seed.to_string()));
        record.variant = if solo { "solo" } else { "classic" }.into();
        record.ended_ms += random.random_range(0..50 * 3_600_000);
        for seat in &mut record.seats {
            seat.played = random.random_ratio(5, 6);
            seat.unrated = random.random_ratio(1, 8).then_some(Unrated::JoinedLate);
            seat.placing.score = random.random_range(0..1000);
            seat.placing.won &= !solo || random.random_ratio(1, 2);
            seat.placing.forfeit = seat.placing.rank > 2 && random.random_ratio(1, 4);
        }
        record
    };
    let mut records: Vec<_> = (1..=count).map(one).collect();
    records.shuffle(random);
    records
}

async fn store_in_batches(store: &Store, records: &[MatchRecord]) {
    for batch in records.chunks(7) {
        store.record_all(batch).await.unwrap();
    }
}

/// All that counts in a season: the rankings, the best scores and each result's rating.
async fn counted(store: &Store, season: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for variant in ["classic", "solo"] {
        let entries = board(store, Board { season, variant, all_variants: false, ..CHESS }).await;
        lines
            .extend(entries.into_iter().map(|entry| format!("{:?}", Entry { player: 0, ..entry })));
    }
    let all = Window::first(100_000);
    let recent = store.best_recent_scores("chess", season, all).await.unwrap();
    for (of, it) in store.best_scores("chess", season, all).await.unwrap().iter().chain(&recent) {
        lines.push(format!("{} {} {:?} {:?}", of.number, it.name, it.rating, it.unrated_reason));
    }
    for recent in [false, true] {
        lines.push(store.scores_above("chess", season, 500, recent).await.unwrap().to_string());
    }
    lines.sort();
    lines
}

/// What counts in a database that has only ever had `records`.
async fn counted_with_only(records: &[MatchRecord]) -> Vec<String> {
    let store = Store::open(":memory:").await.unwrap();
    players(&store).await;
    store_in_batches(&store, records).await;
    counted(&store, &records[0].terms.season).await
}

async fn correct(store: &Store, what: Voidable, reason: Option<&str>) -> Recomputed {
    store.set_void(what, reason).await.unwrap();
    store.recompute_ladders(None).await.unwrap()
}

async fn voiding_a_match_is_as_if_it_was_never_played(database: &Database) {
    let store = database.open().await;
    let players = players(&store).await;
    for seed in 0..SEEDS {
        let (mut records, season) = (random_matches(seed, 40, &players), seed.to_string());
        store_in_batches(&store, &records).await;
        let before = counted(&store, &season).await;
        let void = records.remove(seed as usize * 5);
        let what = Voidable::Match(void.number as i64);

        let recomputed = correct(&store, what, Some("a fault")).await;
        let on_its_ladder = records.iter().filter(|record| record.solo == void.solo).count() + 1;
        assert_eq!(recomputed, Recomputed { matches: on_its_ladder, earlier_matches: 0 });
        assert_eq!(counted(&store, &season).await, counted_with_only(&records).await, "{seed}");
        let (of, results) = store.find_match(void.number as i64).await.unwrap().unwrap();
        assert_eq!(of.void_reason.as_deref(), Some("a fault"));
        assert!(results.iter().all(|it| !it.rated && it.void_reason == of.void_reason));

        correct(&store, what, None).await;
        assert_eq!(counted(&store, &season).await, before, "{seed}");
    }
}

fn without_account(mut record: MatchRecord, account: i64) -> MatchRecord {
    if record.seats.extract_if(.., |seat| seat.who.account == Some(account)).count() > 0 {
        let has_opponent = record.seats.len() > 1;
        if let Some(SeatRecord { placing, .. }) = record.seats.first_mut() {
            placing.won = has_opponent && !placing.forfeit;
        }
    }
    record
}

async fn a_void_account_is_as_if_it_was_not_in_its_matches(database: &Database) {
    let store = database.open().await;
    let players = players(&store).await;
    for seed in 0..SEEDS {
        let (records, season) = (random_matches(seed, 40, &players), seed.to_string());
        let account = players[seed as usize].account.unwrap();
        store_in_batches(&store, &records[..25]).await;
        correct(&store, Voidable::Account(account), Some("copied")).await;
        store_in_batches(&store, &records[25..]).await;
        let without: Vec<_> =
            records.iter().map(|it| without_account(it.clone(), account)).collect();
        assert_eq!(counted(&store, &season).await, counted_with_only(&without).await, "{seed}");

        correct(&store, Voidable::Account(account), None).await;
        assert_eq!(counted(&store, &season).await, counted_with_only(&records).await, "{seed}");
    }
}

async fn recomputing_allows_for_what_other_pods_do_meanwhile(database: &Database) {
    let (store, other) = (database.open().await, database.open().await);
    let players = players(&store).await;
    let mut records = random_matches(0, 800, &players);
    store.record_all(&records[..700]).await.unwrap();
    let [first, second, third] = [0, 1, 2].map(|n| Voidable::Match(records[n].number as i64));
    tokio::join!(
        correct(&store, first, Some("one")),
        correct(&other, second, Some("two")),
        store_in_batches(&other, &records[700..]),
    );
    // As a pod leaves it that dies at once.
    store.set_void(third, Some("three")).await.unwrap();
    let resumed = async |idle| other.recompute_ladders(Some(idle)).await.unwrap().matches > 0;
    assert!(!resumed(Duration::from_secs(3600)).await && resumed(Duration::ZERO).await);
    records.drain(..3);
    assert_eq!(counted(&store, "0").await, counted_with_only(&records).await);
}

async fn a_match_stored_after_its_player_was_forgotten_is_anonymous(database: &Database) {
    let store = database.open().await;
    let all = players(&store).await;
    store.forget_account(all[0].account.unwrap()).await.unwrap();
    member(&store, "Ada").await;
    let record =
        MatchRecord { room: "ada v adam".into(), ..finished(1, &[&all[1], &all[0], &all[3]]) };
    store.record(&record).await.unwrap();

    let (of, results) = store.find_match(1).await.unwrap().unwrap();
    assert_eq!(of.room, "forgotten~1 v adam");
    let names: Vec<_> = results.iter().map(|result| &*result.name).collect();
    assert_eq!(names, ["bo", "forgotten~1", "forgotten~1/seat-2"]);
    assert_eq!(outline(&store, CHESS).await, ["bo 1 rated"]);
    store.append_replays(&[chunk(1, 0, b"ada", true)]).await.unwrap();
    assert_eq!(replay_bytes(&store, 1).await, None);
    assert_eq!(store.next_rewrite().await.unwrap().unwrap().number, 1);
}

/// `cargo test --lib time_to_recompute -- --ignored --nocapture`, with or without `POSTGRES_URL`.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "a measurement"]
async fn time_to_recompute_100_000_results() {
    let has_postgres = std::env::var("POSTGRES_URL").is_ok();
    let database = if has_postgres { Database::postgres().await } else { Database::sqlite() };
    let store = database.open().await;
    let mut members = Vec::new();
    for n in 0..60 {
        members.push(member(&store, &format!("p{n}")).await);
    }
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let duel = |number| finished(number, &Vec::from_iter(members.sample(random, 2)));
    for batch in Vec::from_iter((0..50_000).map(duel)).chunks(1000) {
        store.record_all(batch).await.unwrap();
    }
    let began = Instant::now();
    assert_eq!(correct(&store, Voidable::Match(0), Some("timed")).await.matches, 50_000);
    println!("recomputed in {:.1?}", began.elapsed());
}
