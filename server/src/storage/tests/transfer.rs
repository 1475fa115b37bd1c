//! Backups, and moving from SQLite to PostgreSQL.

use super::*;

/// A database in use, with something in every table.
async fn in_use(database: &Database) -> Store {
    let store = database.open().await;
    let ada = member(&store, "Ada").await;
    let account = store.account("ada").await.unwrap().unwrap();
    store.add_token(&account, "Ada/bot", 1, ("selector", "digest")).await.unwrap().unwrap();
    let records = [finished(1, &[&ada, &guest("bo")]), finished(2, &[&ada, &house("simple")])];
    store.record_all(&records).await.unwrap();
    store.append_replays(&[chunk(1, 0, b"\0\xff", true)]).await.unwrap();
    let other_tables = "INSERT INTO people (id, name, account) VALUES ('01', 'Ada L', 1);
        INSERT INTO stages (key, name, game, options, rounds, seats, rank_by, state, played)
            VALUES ('heats', 'Heats', 'chess', '{}', 2, 2, 'points', 'paused', 1);
        INSERT INTO entrants (stage, account) VALUES (1, 1);
        INSERT INTO attendance (stage, round, account, status) VALUES (1, 1, 1, 'absent');
        INSERT INTO announcements (text, said_ms) VALUES ('Pizza at 8', 0);
        INSERT INTO replays_to_rewrite (number, request, requested_ms) VALUES (2, 0, 0);
        INSERT INTO runtimes (hash, language, installed_ms, data) VALUES ('ab', 'python', 0, x'00');
        INSERT INTO worlds (id, json) VALUES ('cd', '{}');
        INSERT INTO versions (player, game, number, language, runtime, bytes, submitted_ms, state)
            VALUES (1, 'chess', 1, 'python', 'ab', 2, 0, 'accepted');
        INSERT INTO sources (version, zip) VALUES (1, x'00ff');
        INSERT INTO jobs (id, kind, priority, game, season, variant, options, keeps_replay, seed,
            queued_ms, state) VALUES (7, 'ladder', 4, 'chess', 'default', 'v', '{}', 1, -1, 0, 'open');
        INSERT INTO job_seats (job, seat, version) VALUES (7, 0, 1);
        INSERT INTO reports (number, seat, player, json) VALUES (1, 0, 1, '{}');
        INSERT INTO hosted_standings (game, season, variant, player, version)
            VALUES ('chess', 'default', 'hosted/classic', 1, 1)";
    database.run(other_tables).await;
    store
}

async fn assert_carries_on(copy: &Store, original: &Store) {
    assert_eq!(board(copy, CHESS).await, board(original, CHESS).await);
    let everything =
        async |store: &Store| store.results_after((0, 0), (None, None), 100).await.unwrap();
    assert_eq!(everything(copy).await, everything(original).await);
    assert_eq!(copy.token("selector").await.unwrap().unwrap().player.name, "Ada/bot");
    assert_eq!(replay_bytes(copy, 1).await.unwrap(), b"\0\xff");
    assert_eq!(copy.secret(), original.secret());
    assert!(copy.instance() > original.instance());
    assert_eq!(member(copy, "cy").await.account, Some(2));

    assert_eq!(copy.program(1).await.unwrap().2.unwrap(), b"\0\xff");
    let claim = async || copy.claim_job(Duration::from_secs(600)).await.unwrap().unwrap();
    let Job { id, kind, setting, seed, .. } = claim().await;
    assert_eq!((id, seed), (7, u64::MAX));
    copy.queue_jobs(&[NewJob { kind, is_first: false, setting, seed, seats: vec![] }])
        .await
        .unwrap();
    assert_eq!(claim().await.id, 8);
}

#[tokio::test]
async fn a_backup_of_a_live_database_is_whole() {
    let (database, target) = (Database::sqlite(), Database::sqlite());
    let store = in_use(&database).await;
    let _writing = store.writer.begin().await.unwrap();
    backup(&database.location, target.location.as_ref()).await.unwrap();
    assert_carries_on(&target.open().await, &store).await;
}

#[tokio::test]
async fn a_missing_database_is_not_backed_up_as_an_empty_one() {
    let (missing, target) = (Database::sqlite(), Database::sqlite());
    let error = backup(&missing.location, target.location.as_ref()).await.unwrap_err();
    assert!(error.to_string().ends_with("does not exist"), "{error}");
    assert_eq!(std::fs::read_dir(&missing.folder).unwrap().count(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
async fn a_copy_into_postgres_is_whole_and_overwrites_nothing() {
    let (database, target) = (Database::sqlite(), Database::postgres().await);
    let store = in_use(&database).await;
    let counts = copy(&database.location, &target.location).await.unwrap();
    assert!(counts.iter().all(|(_, rows)| *rows > 0), "{counts:?}");
    assert_carries_on(&target.open().await, &store).await;
    let error = copy(&database.location, &target.location).await.unwrap_err();
    assert!(error.to_string().contains("already holds"), "{error}");
}
