//! Which opponents count towards a rating, and what the leaderboard says.

use super::*;

on_both_databases!(
    an_account_is_one_opponent_to_others_and_none_to_itself,
    nothing_is_gained_from_one_who_never_played_and_quitting_always_costs,
    each_meeting_with_an_account_is_worth_less_than_the_last,
    equals_share_a_rank_and_the_banned_have_none,
    the_best_score_keeps_to_its_variant_and_few_games_are_provisional,
);

fn bot_of(account: &Identity, bot: usize) -> Identity {
    Identity::of_account(account.account.unwrap(), format!("{}/{bot}", account.name))
}

/// Stores `record`, and returns its ratings, best first.
async fn ratings_after(store: &Store, record: MatchRecord) -> Vec<Option<f64>> {
    store.record(&record).await.unwrap();
    let (_, results) = store.find_match(record.number as i64).await.unwrap().unwrap();
    results.iter().map(|result| result.rating).collect()
}

async fn an_account_is_one_opponent_to_others_and_none_to_itself(database: &Database) {
    let store = database.open().await;
    let (ada, bo, cy) =
        (member(&store, "ada").await, member(&store, "bo").await, member(&store, "cy").await);
    let bots: Vec<_> = (0..9).map(|n| bot_of(&cy, n)).collect();
    assert_eq!(ratings_after(&store, finished(1, &[&bots[0], &bots[1]])).await, [None, None]);

    let duel = ratings_after(&store, finished(2, &[&ada, &cy])).await;
    let crowd =
        ratings_after(&store, finished(3, &Vec::from_iter([&bo].into_iter().chain(&bots)))).await;
    let expected = [duel[0]].into_iter().chain([duel[1]; 9]);
    assert!(
        crowd.iter().zip(expected).all(|(a, b)| (a.unwrap() - b.unwrap()).abs() < 1e-9),
        "{crowd:?}"
    );
}

async fn nothing_is_gained_from_one_who_never_played_and_quitting_always_costs(
    database: &Database,
) {
    let store = database.open().await;
    let (strong, quitter) = (house("strong"), member(&store, "quitter").await);
    let wins: Vec<_> =
        (100..200).map(|n| finished(n, &[&strong, &house(&n.to_string())])).collect();
    store.record_all(&wins).await.unwrap();

    // Against so strong an opponent, a loss says little, and would raise a rating by making it surer.
    let mut rating = 0.0;
    for (number, played) in
        [(1, [true, false]), (2, [false, false]), (3, [false, true]), (4, [true, true])]
    {
        let mut record = finished(number, &[&strong, &quitter]);
        record.seats.iter_mut().zip(played).for_each(|(seat, played)| seat.played = played);
        record.seats[1].placing.forfeit = true;
        let after = ratings_after(&store, record).await;
        assert_eq!(after[0].is_some(), played == [true, true]);
        assert!(after[1].unwrap() < rating, "{after:?}");
        rating = after[1].unwrap();
    }
}

async fn each_meeting_with_an_account_is_worth_less_than_the_last(database: &Database) {
    let store = database.open().await;
    let (ada, bo, spare) =
        (member(&store, "ada").await, member(&store, "bo").await, member(&store, "spare").await);
    // Each beats 30 newcomers: ada's are of one account, and bo's of as many.
    let mut ratings = Vec::new();
    for n in 0..30 {
        let stranger = member(&store, &format!("stranger{n}")).await;
        let ada =
            ratings_after(&store, finished(2 * n, &[&ada, &bot_of(&spare, n as usize)])).await;
        let bo = ratings_after(&store, finished(2 * n + 1, &[&bo, &stranger])).await;
        ratings.push([ada[0].unwrap(), bo[0].unwrap()]);
    }
    assert_eq!(ratings[0][0], ratings[0][1]);
    assert!(ratings[1..].iter().all(|[ada, bo]| ada < bo), "{ratings:?}");
    assert!(ratings[29][0] < 0.8 * ratings[29][1], "{ratings:?}");
}

async fn equals_share_a_rank_and_the_banned_have_none(database: &Database) {
    let store = database.open().await;
    let (ada, bo, cy, di) = (member(&store, "ada").await, house("bo"), house("cy"), house("di"));
    store
        .record_all(&[finished(1, &[&bot_of(&ada, 1), &cy]), finished(2, &[&bo, &di])])
        .await
        .unwrap();
    let ranks = async || Vec::from_iter(board(&store, CHESS).await.iter().map(|e| e.rank));
    assert_eq!(ranks().await, [1, 1, 3, 3]);
    store.set_banned(ada.account.unwrap(), true).await.unwrap();
    assert_eq!(ranks().await, [1, 2, 2]);
    let last = board(&store, CHESS).await.pop().unwrap();
    assert_eq!(store.entry_of(CHESS, last.player).await.unwrap(), Some(last));
    store.set_banned(ada.account.unwrap(), false).await.unwrap();
    assert_eq!(ranks().await, [1, 1, 3, 3]);
}

async fn the_best_score_keeps_to_its_variant_and_few_games_are_provisional(database: &Database) {
    let store = database.open().await;
    let (a, b) = (house("a"), house("b"));
    let mut long = MatchRecord { variant: "long".into(), ..finished(0, &[&a, &b]) };
    long.seats[0].placing.score = 9000;
    store.record(&long).await.unwrap();
    let mut deviation = f64::MAX;
    for games in 1..=10 {
        store.record(&finished(games, &[&a, &b])).await.unwrap();
        let first = board(&store, CHESS).await.remove(0);
        assert_eq!((first.best_score, first.provisional), (20, games < 10));
        assert!(first.deviation.unwrap() < deviation);
        deviation = first.deviation.unwrap();
    }
}
