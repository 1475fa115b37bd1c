//! Replay chunks.

use std::ops::Range;

use super::*;

on_both_databases!(
    a_replay_is_readable_once_it_is_whole,
    the_oldest_replays_make_room,
    house_bots_keep_only_their_last_few,
    unrated_replays_go_first,
    no_one_pushes_out_everyone_else,
    a_stages_replays_are_kept_beside_the_others
);

async fn a_replay_is_readable_once_it_is_whole(database: &Database) {
    let store = database.open().await;
    let begun = [chunk(1, 0, b"\0one ", false), chunk(2, 0, b"gap", false)];
    store.append_replays(&begun).await.unwrap();
    assert_eq!(replay_bytes(&store, 1).await, None);

    let rest = [chunk(1, 1, b"\xfftwo", false), chunk(1, 2, b"", true), chunk(2, 2, b"!", true)];
    store.append_replays(&rest).await.unwrap();
    store.append_replays(&rest).await.unwrap();
    assert_eq!(replay_bytes(&store, 1).await.unwrap(), b"\0one \xfftwo");
    assert_eq!(replay_bytes(&store, 2).await, None);

    assert_eq!(store.drop_unfinished_replays(Duration::from_secs(3600)).await.unwrap(), 0);
    assert_eq!(store.drop_unfinished_replays(Duration::ZERO).await.unwrap(), 1);
    assert_eq!(store.replay_size(1).await.unwrap(), Some(9));
}

async fn the_oldest_replays_make_room(database: &Database) {
    let store = database.open().await;
    let mut chunks: Vec<_> =
        (1..=450).map(|number| chunk(number, 0, b"ten bytes.", true)).collect();
    chunks.push(chunk(0, 0, b"still being played", false));
    store.append_replays(&chunks).await.unwrap();
    assert_eq!(store.prune_replays(4500).await.unwrap(), 0);
    assert_eq!(store.prune_replays(35).await.unwrap(), 447);
    assert_eq!(replay_bytes(&store, 447).await, None);
    assert_eq!(replay_bytes(&store, 448).await.unwrap(), b"ten bytes.");
    let count = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM replay_chunks");
    assert_eq!(count.fetch_one(&store.reader).await.unwrap(), 4);
}

/// Stores replays of `bytes` each, and prunes to 1,000 bytes. Returns the numbers of all that are left.
async fn add(
    store: &Store,
    numbers: Range<u64>,
    bytes: usize,
    priority: Priority,
    players: &str,
) -> Vec<u64> {
    let last =
        |number: u64| Retention { priority, players: players.replace('#', &number.to_string()) };
    let replay = |number| ReplayChunk {
        number,
        position: 0,
        data: vec![0; bytes].into(),
        last: Some(last(number)),
    };
    store.append_replays(&Vec::from_iter(numbers.map(replay))).await.unwrap();
    store.prune_replays(1000).await.unwrap();
    let numbers = sqlx::query_scalar("SELECT number FROM replays ORDER BY number");
    numbers.fetch_all(&store.reader).await.unwrap().into_iter().map(i64::cast_unsigned).collect()
}

async fn house_bots_keep_only_their_last_few(database: &Database) {
    let store = database.open().await;
    add(&store, 0..1, 1, Priority::Unrated, "guests").await;
    assert_eq!(add(&store, 1..20, 1, Priority::HouseOnly, "house").await, [0, 15, 16, 17, 18, 19]);
}

async fn unrated_replays_go_first(database: &Database) {
    let store = database.open().await;
    add(&store, 0..5, 100, Priority::Rated, "account #").await;
    let left = add(&store, 5..50, 100, Priority::Unrated, "account #").await;
    assert_eq!(left, [0, 1, 2, 3, 4, 46, 47, 48, 49]);
}

async fn no_one_pushes_out_everyone_else(database: &Database) {
    let store = database.open().await;
    add(&store, 0..2, 100, Priority::Unrated, "guests").await;
    add(&store, 2..4, 100, Priority::Rated, "account #").await;
    let left = add(&store, 4..50, 100, Priority::Rated, "a busy account").await;
    assert_eq!(left, [0, 1, 2, 3, 45, 46, 47, 48, 49]);
    let left = add(&store, 50..51, 990, Priority::Rated, "one long match").await;
    assert_eq!(left, [0, 1, 2, 3, 48, 49]);
}

async fn a_stages_replays_are_kept_beside_the_others(database: &Database) {
    let store = database.open().await;
    add(&store, 0..2, 100, Priority::Rated, "account #").await;
    assert_eq!(add(&store, 2..5, 900, Priority::Stage, "teams").await, [0, 1, 2, 3, 4]);
    // No match was stored with these, as when their round is cut.
    assert_eq!(store.replay_size(2).await.unwrap(), None);
    assert_eq!(store.drop_unfinished_replays(Duration::ZERO).await.unwrap(), 3);
}
