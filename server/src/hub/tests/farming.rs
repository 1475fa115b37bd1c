//! Ways to get a rating without earning it. None may put the farmer above an honest bot.

use std::time::Duration;

use serde_json::json;

use super::ladder::{
    Behaviour::{self, *},
    Ladder, game,
};

const ROUND: Duration = Duration::from_secs(20);

/// The ratings of `farmer` after 200 matches against these spare bots, and of an honest `perfect`
/// after as many against the house's.
async fn tictactoe_farm(farmer: Behaviour, spares: &[String], spare: Behaviour) -> (f64, f64) {
    let mut ladder = Ladder::new(ROUND).await;
    let farmer = ladder.add("farmer", farmer, game("tictactoe")).await;
    // One spare at a time, as any two would be matched with each other.
    for (index, name) in spares.iter().enumerate() {
        let spare = ladder.add(name, spare, game("tictactoe")).await;
        ladder.run_until("farmer", (index + 1) * 200 / spares.len());
        ladder.remove([spare]);
    }
    ladder.remove([farmer]);
    // While a spare waits after quitting, the farmer may be given a house bot.
    assert!(spares.iter().all(|name| ladder.matches_of(name) > 0));
    ladder.add("honest", Plays("perfect"), game("tictactoe")).await;
    ladder.run_until("honest", 200);
    (ladder.rating("tictactoe", "farmer").await, ladder.rating("tictactoe", "honest").await)
}

fn named(count: usize, name: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(name).collect()
}

#[tokio::test]
async fn opponents_who_join_and_leave_give_nothing() {
    for spares in [named(10, |n| format!("farmer/{n}")), named(10, |n| format!("spare{n}"))] {
        let (farmer, honest) = tictactoe_farm(Silent, &spares, Quits).await;
        println!("{}: {farmer:.1} against {honest:.1}", spares[0]);
        assert!(farmer <= 0.0 && honest > 20.0, "{}: {farmer} and {honest}", spares[0]);
    }
}

#[tokio::test]
async fn opponents_who_lose_on_purpose_give_little_unless_they_are_many_accounts() {
    for (spares, works) in [
        (named(10, |n| format!("farmer/{n}")), false),
        (named(10, |n| format!("spare/{n}")), false),
        (named(10, |n| format!("spare{n}")), false),
        // `docs/ratings.md` says that this one is left.
        (named(100, |n| format!("spare{n}")), true),
    ] {
        let (farmer, honest) = tictactoe_farm(Plays("random"), &spares, MovesAndQuits).await;
        println!("{} like {}: {farmer:.1} against {honest:.1}", spares.len(), spares[0]);
        assert_eq!(farmer > honest, works);
    }
}

/// Guests fill the world for a moment, so that the farmer gets a second one, and 40 idle bots
/// follow it there. Returns the ratings of the farmer and an honest `simple` after three rounds.
async fn rogue_farm(spare_name: fn(usize) -> String, by_name: bool, idle: Behaviour) -> (f64, f64) {
    let mut ladder = Ladder::new(ROUND).await;
    ladder.add("honest", Plays("simple"), game("rogue")).await;
    ladder.add("house/random", Plays("random"), game("rogue")).await;
    let mut guests = Vec::new();
    for n in 0..98 {
        guests.push(ladder.add(&format!("~{n}"), Silent, game("rogue")).await);
    }
    ladder.add("farmer", idle, game("rogue")).await;
    ladder.run(5);
    for n in 0..40 {
        let join = if by_name { json!({ "game": "rogue", "room": "r2" }) } else { game("rogue") };
        ladder.add(&spare_name(n), idle, join).await;
    }
    ladder.remove(guests);
    ladder.run_until("farmer", 3);

    let has = |index: usize, name| ladder.records[index].seats.iter().any(|s| s.who.name == name);
    assert!(has(0, "honest") && !has(0, "farmer"), "the farmer had a world of its own at first");
    let last = (0..ladder.records.len()).rfind(|index| has(*index, "farmer")).unwrap();
    assert!(has(last, "honest"), "it has been brought back to the others");
    (ladder.rating("rogue", "farmer").await, ladder.rating("rogue", "honest").await)
}

#[tokio::test]
async fn a_second_world_full_of_idle_bots_gives_nothing() {
    let own_bots: fn(usize) -> String = |n| format!("farmer/{n}");
    let ten_accounts: fn(usize) -> String = |n| format!("spare{}/{n}", n % 10);
    for (spare_name, by_name, idle) in [
        (own_bots, true, Silent),
        (ten_accounts, true, Silent),
        (ten_accounts, false, Silent),
        (ten_accounts, false, Waits),
    ] {
        let (farmer, honest) = rogue_farm(spare_name, by_name, idle).await;
        println!("{}: {farmer:.1} against {honest:.1}", spare_name(0));
        assert!(farmer <= 0.0 && honest > 3.0, "{}: {farmer} and {honest}", spare_name(0));
    }
}

#[tokio::test]
async fn a_bot_that_quits_and_rejoins_gets_no_more_matches_than_sound_ones() {
    let mut ladder = Ladder::new(ROUND).await;
    let sound = named(20, |n| format!("sound{n}"));
    for name in &sound {
        ladder.add(name, Plays("heuristic"), game("tictactoe")).await;
    }
    ladder.add("quitter", Quits, game("tictactoe")).await;
    for seconds in [5, 55] {
        ladder.run(seconds * 10);
        let fewest = sound.iter().map(|name| ladder.matches_of(name)).min().unwrap();
        let quits = ladder.matches_of("quitter");
        assert!(quits > 0 && quits <= 2 * fewest, "{quits} against {fewest}");
    }
    assert!(ladder.rating("tictactoe", "quitter").await < 0.0);
}
