use std::{
    io::{Read, Write},
    sync::{Arc, LazyLock},
    time::Duration,
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use proptest::prelude::*;
use rand::SeedableRng;
use serde_json::{Value, json};
use tenhertz_shared::game::Seat;
use tokio_util::task::TaskTracker;

use super::{
    gzip::{Compressor, Gzip},
    verify::VerifyError,
    *,
};
use crate::{
    base::{Admission, Identity, Terms},
    engine::{Act, Arrangement, Command, Engine, Event, Member, Pace, PlayerId, Settings, TICK},
    games::Games,
    storage::Store,
};

static GAMES: LazyLock<Games> =
    LazyLock::new(|| Games::bundled(&Default::default(), Duration::from_secs(300)).unwrap());

/// The events of each tick of match `number`, in which all `players` do what `script` says.
fn batches(
    number: u64,
    game: &str,
    options: Value,
    players: u64,
    script: fn(u64) -> Value,
) -> Vec<Vec<Event>> {
    let mut engine = Engine::new(Settings {
        pace: Pace::Realtime,
        lockstep_deadline: None,
        pause: Duration::ZERO,
        world_seats: players as usize,
        house_wait: None,
        max_rooms: 1,
        max_rooms_per_player: 1,
        max_opponents: 0,
        key: [0; 32],
        last_match: number - 1,
        room_prefix: "r".into(),
        season: "default".into(),
    });
    let member = |id: u64| {
        let name = format!("p{id}");
        let who = Identity { key: name.clone(), name, account: None, bot: None, house: false };
        Member::new(PlayerId(id), Arc::new(who))
    };
    let rules = GAMES.get(game).unwrap();
    let (plan, members) = (rules.plan(&options).unwrap(), (0..players).map(member).collect());
    engine.handle(Command::Arrange(Box::new(Arrangement {
        rules: rules.clone(),
        plan,
        terms: Terms::new(Admission::Arranged, true, "default".into()),
        seed: u64::MAX,
        members,
    })));
    let mut batches = Vec::new();
    for tick in 0.. {
        batches.push(engine.take_events());
        if engine.room_count() == 0 {
            break;
        }
        for player in (0..players).map(PlayerId) {
            let action = Ok(rules.parse_action(&script(tick).to_string()).unwrap());
            engine.handle(Command::Act(Act { player, match_number: number, tick, action }));
        }
        engine.advance(TICK * tick as u32);
    }
    batches
}

fn tictactoe(number: u64) -> Vec<Vec<Event>> {
    batches(
        number,
        "tictactoe",
        Value::Null,
        2,
        |n| json!({ "do": "mark", "row": n / 3, "col": n % 3 }),
    )
}

fn record(batches: Vec<Vec<Event>>) -> Vec<u8> {
    let mut collector = ReplayCollector::default();
    batches.iter().flatten().find_map(|event| collector.take(event)).unwrap().1
}

fn pace(tick: u64) -> Value {
    json!({ "do": "step", "dir": if tick % 8 < 4 { "east" } else { "west" } })
}

static SMALL: LazyLock<Vec<u8>> = LazyLock::new(|| record(tictactoe(1)));
static ROUND: LazyLock<Vec<u8>> =
    LazyLock::new(|| record(batches(1, "rogue", json!({ "round_ticks": 210 }), 2, pace)));

/// Reads one gzip member and no more, as a browser does.
fn unpack(file: &[u8]) -> String {
    std::io::read_to_string(GzDecoder::new(file)).unwrap()
}

fn complaint(file: impl AsRef<[u8]>) -> String {
    verify(file.as_ref(), &GAMES).unwrap_err().to_string()
}

#[test]
fn files_that_share_a_compressor_stay_apart() {
    let mut noise = vec![0_u8; 300_000];
    rand_chacha::ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut noise);
    let texts = [noise, b"tick ".repeat(60_000)];
    let (mut compressor, mut files) =
        (Compressor::default(), [0, 1].map(|_| (Gzip::default(), vec![])));
    let cuts = [0, 1, 1, 900, 200_000, 300_000, 300_000];
    for (index, cut) in cuts.windows(2).enumerate() {
        for (text, (gzip, file)) in texts.iter().zip(&mut files) {
            file.extend(gzip.piece(&text[cut[0]..cut[1]], index == 5, &mut compressor));
        }
    }
    for (text, (_, file)) in texts.iter().zip(files) {
        let mut unpacked = Vec::new();
        GzDecoder::new(&file[..]).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == *text);
    }
}

#[test]
fn a_round_has_its_map_a_whole_view_every_hundred_ticks_and_deltas_between() {
    assert_eq!(verify(&ROUND[..], &GAMES).unwrap().ticks, 210);
    let lines: Vec<Value> = unpack(&ROUND).lines().map(|line| line.parse().unwrap()).collect();
    assert!(lines[0]["map"]["rows"].is_array());
    assert_eq!(lines[0]["seed"], "18446744073709551615");
    let ticks_with =
        |key| lines.iter().filter(move |line| line.get(key).is_some()).map(|line| &line["tick"]);
    assert!(ticks_with("view").eq(&[0, 100, 200]));
    assert_eq!(ticks_with("delta").count(), 208);
}

#[test]
fn a_shrines_round_has_its_own_map_and_verifies_with_four_to_eight_players() {
    let rules = GAMES.get("rogue").unwrap();
    for (players, edited) in [(4, 3), (8, 9)] {
        let options = json!({ "rules": "shrines", "round_ticks": 20 });
        let file = record(batches(1, "rogue", options, players, pace));
        assert_eq!(verify(&file[..], &GAMES).unwrap().end.standings.len() as u64, players);

        let mut lines: Vec<Value> = unpack(&file).lines().map(|it| it.parse().unwrap()).collect();
        let id = lines[1]["setup"]["map"].as_str().unwrap().trim_start_matches("/api/maps/");
        assert_ne!(id, rules.map().unwrap().id);
        assert_eq!(lines[0]["map"], rules.find_map(id).unwrap().json.parse::<Value>().unwrap());

        lines[0]["entrants"] = vec![lines[0]["entrants"][0].clone(); edited].into();
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        assert!(complaint(text).contains("the entrants do not fill the seats"));
    }
}

#[test]
fn an_edit_is_found_at_its_tick() {
    let (small, round) = (unpack(&SMALL), unpack(&ROUND));
    let without = |text: &str, start: &str| -> String {
        text.split_inclusive('\n').filter(|line| !line.starts_with(start)).collect()
    };
    let first_move = r#"{"do":"mark","row":0,"col":0}"#;
    let other_move = r#"{"do":"mark","row":2,"col":2}"#;
    for (edited, expected) in [
        (small.replace(first_move, other_move), "tick 1: the rules give another frame"),
        (small.replace(first_move, r#"{"do":"fly"}"#), "tick 1: it has an input that no room"),
        (small.replace(r#"{"act":[1,"#, r#"{"act":[7,"#), "tick 1: it has an input that no room"),
        (small.replace(r#""score":2"#, r#""score":3"#), "tick 7: the rules give other standings"),
        (without(&small, r#"{"type":"tick","tick":3,"#), "tick 3: it has inputs but no frame"),
        (round.replace("west", "north"), "differs at tick 5: the rules give another frame"),
        (round.replace("18446744073709551615", "1"), "differs at tick 0"),
        (small.replace(r#""rules_version":1"#, r#""rules_version":0"#), "from other rules"),
        (small.replace("tictactoe", "chess"), "from other rules"),
    ] {
        assert!(complaint(&edited).contains(expected), "{expected}: {}", complaint(&edited));
    }
    // One of the two moved out of turn, so that changing its move changes no frame.
    let idle_edits = (0..2).filter(|seat| {
        let edited =
            small.replace(&format!("{seat},{first_move}"), &format!("{seat},{other_move}"));
        complaint(edited).contains("tick 1: its inputs were changed")
    });
    assert_eq!(idle_edits.count(), 1);
}

#[test]
fn notes_stop_at_their_limits_and_never_cost_the_replay() {
    let names = || (0..6).map(|seat| format!("p{seat}"));
    let mut collector = ReplayCollector::with_notes(names());
    let note = |text: String| serde_json::from_value(json!({ "text": text })).unwrap();
    let mut file = None;
    let events = batches(1, "rogue", json!({ "round_ticks": 2 }), 6, pace);
    for (tick, events) in events.iter().enumerate() {
        file = file.or(events.iter().find_map(|event| collector.take(event)));
        // More in one tick than the encoder takes of anything else.
        for (seat, letter) in (0..5).flat_map(|seat| ["a", "b", "c", "d"].map(|it| (seat, it))) {
            collector
                .take_note(Seat(seat), note(letter.repeat(if tick == 0 { 5 << 20 } else { 1 })));
        }
        collector.take_note(Seat(5), note(format!("tick {tick}")));
    }
    let (_, file) = file.unwrap();
    verify(&file[..], &GAMES).unwrap();

    let mut kept = vec![String::new(); 6];
    for line in unpack(&file).lines().filter(|line| line.starts_with(r#"{"type":"debug""#)) {
        let note: Value = line.parse().unwrap();
        kept[note["seat"].as_u64().unwrap() as usize] += &note["text"].as_str().unwrap()[..1];
    }
    // The first four reach the limit for one bot, and the fifth that for all. `[` says so.
    assert_eq!(kept, ["abc[", "abc[", "abc[", "abc[", "[", "tt"]);
}

#[test]
fn a_file_that_was_unpacked_and_saved_again_still_verifies() {
    let resave = |line: &str| format!(" {}\r\n\r\n", line.parse::<Value>().unwrap());
    let text = "\u{feff}".to_owned() + &unpack(&SMALL).lines().map(resave).collect::<String>();
    assert_eq!(verify(text.as_bytes(), &GAMES).unwrap().ticks, 7);
}

#[test]
fn a_broken_file_says_how_it_is_broken() {
    let text = unpack(&SMALL);
    for file in [&SMALL[..], text.trim_end().as_bytes()] {
        for length in 0..file.len() {
            assert!(complaint(&file[..length]).contains("is truncated"), "at {length}");
        }
    }
    let mut bad_sum = SMALL.clone();
    bad_sum[SMALL.len() - 6] ^= 1;
    assert!(complaint(bad_sum).contains("is corrupt"));
    assert!(complaint(text.replace(r#""crc":"#, "!")).contains("is corrupt: line 4: "));
    assert!(complaint(r#"{"type":"replay","format":2}"#).contains("from a newer tenhertz"));
    assert!(complaint("<html>\n").contains("not a tenhertz replay"));
    assert!(complaint(r#"{"error":true}"#).contains("not a tenhertz replay"));
}

#[test]
fn a_file_that_unpacks_without_end_is_refused() {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&[b' '; 1 << 20]).unwrap();
    assert!(complaint(packed.finish().unwrap().repeat(2_000)).contains("too large"));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1_000))]

    #[test]
    fn a_flipped_bit_is_damage_and_never_a_difference(at: prop::sample::Index, bit in 0..8) {
        let mut file = SMALL.clone();
        *at.get_mut(&mut file) ^= 1_u8 << bit;
        // Gzip has bits that mean nothing, such as those of its time stamp.
        match verify(&file[..], &GAMES) {
            Ok(_) => prop_assert_eq!(unpack(&file), unpack(&SMALL)),
            Err(error) => prop_assert!(matches!(error, VerifyError::Read(_)), "{error}"),
        }
    }

    #[test]
    fn edited_text_gives_the_same_match_or_a_printable_complaint(
        at: prop::sample::Index,
        length in 0..3_usize,
        text in r#"[0-9]{1,20}|[-",:{}\[\]\n]{0,2}|\\u001b"#,
    ) {
        let mut file = unpack(&SMALL);
        let at = at.index(file.len() - length);
        file.replace_range(at..at + length, &text);
        match verify(file.as_bytes(), &GAMES) {
            Ok(verified) => prop_assert_eq!((verified.ticks, verified.end.standings[0].score), (7, 2)),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}

#[tokio::test]
async fn falling_behind_gives_up_the_matches_in_play_and_no_later_one() {
    let (store, writing) = (Store::open(":memory:").await.unwrap(), TaskTracker::new());
    let mut archive = Archive::start(&store, 1 << 20, Pace::Realtime, &writing).unwrap();
    for (index, batch) in tictactoe(1).into_iter().chain(tictactoe(2)).enumerate() {
        batch.into_iter().for_each(|event| archive.note(event));
        let queue_is_full = if index == 3 { Some(archive.fill_queue().await) } else { None };
        archive.end_batch().await;
        drop(queue_is_full);
    }
    drop(archive);
    writing.close();
    writing.wait().await;
    assert_eq!(store.replay_size(1).await.unwrap(), None);
    assert!(store.replay_size(2).await.unwrap().is_some());
}
