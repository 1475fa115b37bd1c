//! Replay chunks.

use super::*;

on_both_databases!(a_replay_is_readable_once_it_is_whole, the_oldest_replays_make_room);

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
