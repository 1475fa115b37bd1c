//! Recording matches, and reading them back.

use super::*;

on_both_databases!(
    a_match_reads_back_as_it_was_recorded,
    recording_again_changes_nothing,
    a_batch_with_a_bad_record_stores_nothing_and_says_not_to_retry,
    a_batch_rates_as_single_matches_would,
    only_rated_seats_with_a_rated_opponent_are_rated,
    variants_and_seasons_have_their_own_ratings,
    a_solo_game_ranks_by_the_floor_of_the_win_rate,
    pods_that_share_players_lose_no_update,
    lists_are_ordered_paged_and_searched,
);

async fn a_match_reads_back_as_it_was_recorded(database: &Database) {
    let store = database.open().await;
    let ada = member(&store, "Ada").await;
    let number = 7_000_000_001;
    store.record(&finished(number, &[&guest("bo"), &ada, &house("simple")])).await.unwrap();

    let (found, results) = store.find_match(number as i64).await.unwrap().unwrap();
    let expected = json!({
        "game": "chess", "variant": "classic", "season": "default", "rules_version": 3,
        "room": "r1", "world": null, "options": {"size": 8}, "ticks": 10,
        "stage": null, "round": null, "void_reason": null, "seed": null,
        "started_ms": 1_700_000_000_000_u64, "ended_ms": 1_700_000_001_000 + number,
    });
    assert_eq!(json!(found), expected);
    let terms = sqlx::query_as("SELECT admission, purpose FROM matches").fetch_one(&store.reader);
    assert_eq!(terms.await.ok(), Some(("public".to_owned(), "ladder".to_owned())));
    let seats: Vec<_> =
        results.iter().map(|r| (r.rank, &*r.name, r.score, r.won, r.rated, r.house)).collect();
    let expected = [
        (1, "~bo", 30, true, false, false),
        (2, "Ada", 20, false, true, false),
        (3, "house/simple", 10, false, true, true),
    ];
    assert_eq!(seats, expected);

    let entries = board(&store, CHESS).await;
    let lines: Vec<_> = entries.iter().map(|e| (e.rank, &*e.name, e.best_score, e.house)).collect();
    assert_eq!(lines, [(1, "Ada", 20, false), (2, "house/simple", 10, true)]);
    // Two newcomers end at 27.635 and 22.365, each with a deviation of 8.066.
    assert!((entries[0].rating.unwrap() - (27.635 - 3.0 * 8.066)).abs() < 0.01, "{entries:?}");
    assert_eq!(entries[0].rating, results[1].rating);
    assert!(store.find_match(1).await.unwrap().is_none());
}

async fn recording_again_changes_nothing(database: &Database) {
    let store = database.open().await;
    let record = finished(1, &[&member(&store, "ada").await, &house("simple")]);
    store.record_all(&[record.clone(), record.clone()]).await.unwrap();
    let once = board(&store, CHESS).await;
    assert_eq!(once[0].games, 1);
    database.open().await.record(&record).await.unwrap();
    store.record_all(&[]).await.unwrap();
    assert_eq!(board(&store, CHESS).await, once);
}

async fn a_batch_with_a_bad_record_stores_nothing_and_says_not_to_retry(database: &Database) {
    let store = database.open().await;
    let good = finished(1, &[&house("a"), &house("b")]);
    let mut bad = finished(2, &[&house("a"), &house("b")]);
    bad.seats[1].placing.seat = Seat(0);
    assert!(!store.record_all(&[good.clone(), bad]).await.unwrap_err().is_transient());
    assert_eq!(board(&store, CHESS).await, []);
    store.record(&good).await.unwrap();
    assert_eq!(outline(&store, CHESS).await, ["house/a 1 rated", "house/b 1 rated"]);
    store.close().await;
    assert!(store.record(&good).await.unwrap_err().is_transient());
}

async fn a_batch_rates_as_single_matches_would(database: &Database) {
    let bots: Vec<_> = (0..7).map(|n| house(&format!("b{n}"))).collect();
    // More rows than one statement takes.
    let records: Vec<_> =
        (0..260).map(|n| finished(n as u64, &[&bots[n % 3], &bots[3 + n % 4]])).collect();
    let (batched, single) = (database.open().await, Store::open(":memory:").await.unwrap());
    batched.record_all(&records).await.unwrap();
    for record in &records {
        single.record(record).await.unwrap();
    }
    let totals = |entries: Vec<Entry>| -> Vec<_> {
        entries.into_iter().map(|e| (e.name, e.games, e.wins, e.rating)).collect()
    };
    assert_eq!(totals(board(&batched, CHESS).await), totals(board(&single, CHESS).await));
    assert_eq!(batched.results_after((-1, 0), (None, None), 1000).await.unwrap().len(), 520);
}

async fn only_rated_seats_with_a_rated_opponent_are_rated(database: &Database) {
    let store = database.open().await;
    let (ada, bo) = (member(&store, "ada").await, member(&store, "bo").await);
    let mut late = finished(1, &[&ada, &bo]);
    late.seats[1].unrated = Some(Unrated::JoinedLate);
    let against_a_guest = finished(2, &[&ada, &guest("cy")]);
    let copy = Identity { name: "house/simple-2".into(), ..house("simple") };
    let against_itself = finished(3, &[&house("simple"), &copy]);
    store.record_all(&[late, against_a_guest, against_itself]).await.unwrap();
    let expected = ["ada 2 unrated", "house/simple 1 unrated", "bo 1 unrated"];
    assert_eq!(outline(&store, CHESS).await, expected);

    store.record(&finished(4, &[&bo, &house("simple"), &copy])).await.unwrap();
    assert_eq!(
        outline(&store, CHESS).await,
        ["bo 2 rated", "house/simple 2 rated", "ada 2 unrated"]
    );
    let (_, results) = store.find_match(4).await.unwrap().unwrap();
    let reasons =
        |results: Vec<SeatResult>| Vec::from_iter(results.iter().map(|r| r.unrated_reason));
    assert_eq!(reasons(results), [None, None, Some(Unrated::HouseCopy)]);
    let (_, results) = store.find_match(2).await.unwrap().unwrap();
    assert_eq!(reasons(results), [Some(Unrated::NoOpponent), Some(Unrated::Guest)]);
}

async fn variants_and_seasons_have_their_own_ratings(database: &Database) {
    let store = database.open().await;
    let (a, b, c) = (house("a"), house("b"), house("c"));
    let records = [
        finished(1, &[&a, &b]),
        MatchRecord { variant: "blitz".into(), ..finished(2, &[&c, &a]) },
        MatchRecord { terms: ladder("spring"), ..finished(3, &[&b, &a]) },
        MatchRecord { game: "go".into(), ..finished(4, &[&b, &a]) },
    ];
    store.record_all(&records).await.unwrap();
    let all = ["house/a 2 rated", "house/b 1 rated", "house/c 1 unrated"];
    assert_eq!(outline(&store, CHESS).await, all);
    let blitz = Board { variant: "blitz", all_variants: false, ..CHESS };
    assert_eq!(outline(&store, blitz).await, ["house/c 1 rated", "house/a 1 rated"]);
    let spring = Board { season: "spring", ..CHESS };
    assert_eq!(outline(&store, spring).await, ["house/b 1 rated", "house/a 1 rated"]);
    assert_eq!(store.seasons().await.unwrap(), ["default", "spring"]);
}

async fn a_solo_game_ranks_by_the_floor_of_the_win_rate(database: &Database) {
    let store = database.open().await;
    let solo = |number: u64, bot: &str, won: bool| {
        let mut record = MatchRecord { solo: true, ..finished(number, &[&house(bot)]) };
        record.seats[0].placing.won = won;
        record
    };
    let mut records: Vec<_> = (0..50).map(|n| solo(n, "steady", n < 40)).collect();
    records.extend([solo(50, "lucky", true), solo(51, "lucky", true), solo(52, "steady", true)]);
    records[52].seats[0].unrated = Some(Unrated::JoinedLate);
    store.record_all(&records).await.unwrap();
    let entries = board(&store, CHESS).await;
    assert_eq!((&*entries[0].name, entries[0].games, entries[0].wins), ("house/steady", 51, 41));
    assert!((entries[0].rating.unwrap() - 0.6696).abs() < 1e-3, "{entries:?}");
    assert!((entries[1].rating.unwrap() - 0.3424).abs() < 1e-3, "{entries:?}");
}

async fn pods_that_share_players_lose_no_update(database: &Database) {
    let (a, b) = (house("a"), house("b"));
    // Every match has the same result, so the final ratings do not depend on who goes first.
    let mut records: Vec<_> = (0..60).map(|n| finished(n, &[&a, &b])).collect();
    records.iter_mut().step_by(2).for_each(|record| record.seats.reverse());
    let mut pods = tokio::task::JoinSet::new();
    for share in records.chunks(20) {
        let (store, share) = (database.open().await, share.to_vec());
        pods.spawn(async move {
            for record in &share {
                while let Err(error) = store.record(record).await {
                    // SQLite's lock is not fair between processes; PostgreSQL must never deadlock.
                    assert!(error.to_string().ends_with("database is locked"), "{error}");
                }
            }
        });
    }
    pods.join_all().await;
    let alone = Store::open(":memory:").await.unwrap();
    alone.record_all(&records).await.unwrap();
    let totals =
        |entries: Vec<Entry>| -> Vec<_> { entries.iter().map(|e| (e.games, e.rating)).collect() };
    let shared = board(&database.open().await, CHESS).await;
    assert_eq!(totals(shared), totals(board(&alone, CHESS).await));
}

async fn lists_are_ordered_paged_and_searched(database: &Database) {
    let store = database.open().await;
    let (ada, bo) = (member(&store, "a_d").await, member(&store, "AxD").await);
    let mut records: Vec<_> =
        (1..=u64::from(history::RECENT_MATCHES) + 2).map(|n| finished(n, &[&ada, &bo])).collect();
    records[0].seats[0].placing.score = 900;
    records[5].seats[0].placing.score = 500;
    store.record_all(&records).await.unwrap();

    let numbers = |played: Vec<Played>| -> Vec<_> { played.iter().map(|p| p.0.number).collect() };
    let (top, next) = (Window::first(2), Window { limit: 2, offset: 1 });
    assert_eq!(numbers(store.best_scores("chess", "default", top).await.unwrap()), [1, 6]);
    assert_eq!(numbers(store.best_recent_scores("chess", "default", top).await.unwrap()), [6, 3]);
    for (recent, above) in [(false, 2), (true, 1)] {
        assert_eq!(store.scores_above("chess", "default", 499, recent).await.unwrap(), above);
    }
    assert_eq!(numbers(store.results_after((4, 0), (None, None), 3).await.unwrap()), [4, 5, 5]);
    let exported = async |wanted| numbers(store.results_after((4, 1), wanted, 2).await.unwrap());
    assert_eq!(exported((Some("chess"), Some("default"))).await, [5, 5]);
    for others in [(Some("go"), None), (None, Some("spring")), (Some("chess"), Some("spring"))] {
        assert_eq!(exported(others).await, [0; 0]);
    }
    let latest = store.latest_matches("chess", "default", next).await.unwrap();
    assert_eq!(
        latest.iter().map(|(m, r)| (m.number, r.len())).collect::<Vec<_>>(),
        [(961, 2), (960, 2)]
    );

    let found = store.leaderboard(CHESS, next).await.unwrap();
    assert_eq!(found.iter().map(|e| (e.rank, &*e.name)).collect::<Vec<_>>(), [(2, "AxD")]);
    let history = store.history(found[0].player, "chess", "default", next).await.unwrap();
    assert_eq!(numbers(history), [961, 960]);
    assert_eq!(store.totals(found[0].player).await.unwrap()[0].games, 962);
    for (search, matches) in [("A_D", 1), ("a", 2), ("%", 0), ("*", 0), ("' OR 1=1 --", 0)] {
        assert_eq!(store.find_players(search, top).await.unwrap().len(), matches, "{search}");
    }
}
