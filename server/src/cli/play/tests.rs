use clap::Parser;
use proptest::prelude::*;
use tenhertz_shared::minesweeper::{Content, FirstClick, Grid, Layout};

use super::{config::Config, *};

/// Plays `tenhertz play WORDS` with `input` typed, and returns the screen.
fn play(words: &[&str], input: impl AsRef<[u8]>) -> anyhow::Result<String> {
    #[derive(Parser)]
    struct Play {
        #[command(subcommand)]
        game: Game,
    }
    let mut output = Vec::new();
    let Play { game } = Play::try_parse_from(["play"].iter().chain(words))?;
    game.play(&mut Console::new(&mut input.as_ref(), &mut output))?;
    Ok(String::from_utf8(output)?)
}

fn play_with(config: &str, flags: &[&str], input: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config).unwrap();
    play(&[&["tictactoe", file.path().to_str().unwrap()], flags].concat(), input).unwrap()
}

#[test]
fn games_follow_one_another_and_keep_their_wins() {
    let starter_wins = "1,1\n2,1\n1,2\n2,2\n1,3\n";
    let drawn = "1,1\n1,2\n1,3\n2,2\n2,1\n2,3\n3,2\n3,1\n3,3\n";
    let input = starter_wins.repeat(12) + drawn + "EXIT\n1,1\n";
    let screen = play_with(r#"{"characters": ["A", "B"]}"#, &["--humans", "--seed=1"], &input);
    let [a, b] = ["WINNER! A", "WINNER! B"].map(|line| screen.matches(line).count());
    assert!(a > 0 && b > 0 && a + b == 12, "{screen}");
    assert!(screen.contains(&format!("DRAW!\nWins: A {a}, B {b}\n")), "{screen}");
    assert!(screen.contains(" 1  A | A | A\n   ---+---+---\n 2  B | B |\n"), "{screen}");
}

#[test]
fn a_bad_move_says_what_was_wrong_and_is_asked_again() {
    let long = "1".repeat(9_000);
    let input = format!(
        "\u{feff} 2 ,\t2 \r\n2,2\n4,1\n0,1\n-1,1\n{},1\nfoo\n\n1,2,3\n{long}\n",
        &long[..30]
    );
    let screen = play(&["tictactoe", "--humans"], [input.as_bytes(), b"\xff\n"].concat()).unwrap();
    let counts = ["is taken", "off the board", "not a move"].map(|why| screen.matches(why).count());
    assert_eq!(counts, [1, 4, 5], "{screen}");
    assert_eq!(screen.matches("Wins: X 0, O 0, W 0").count(), 2);
}

#[test]
fn wide_and_accented_marks_keep_the_board_straight() {
    let config = r#"{"characters": ["😀", "e\u0301"]}"#;
    let screen = play_with(config, &["--humans"], "1,1\n1,2\n");
    for part in [" 😀 |", " e\u{301}  |", "----+----+----"] {
        assert!(screen.contains(part), "{screen}");
    }
}

#[test]
fn the_chosen_bot_plays_the_last_character() {
    let every_cell: String = (0..9).map(|at| format!("{},{}\n", at / 3 + 1, at % 3 + 1)).collect();
    let screen =
        play_with(r#"{"characters": ["X", "O"]}"#, &["--cpu=perfect"], &every_cell.repeat(20));
    assert!(screen.contains("WINNER! O") && !screen.contains("WINNER! X"), "{screen}");
    assert!(play(&["tictactoe", "--cpu=best"], "").unwrap_err().to_string().contains("heuristic"));
}

#[test]
fn auto_is_one_game_that_its_seed_repeats() {
    let auto = |seed: u64| play(&["tictactoe", "--auto", "--seed", &seed.to_string()], "").unwrap();
    let endings = (0..60).map(|seed| auto(seed).lines().last().unwrap().to_owned());
    let endings = endings.collect::<std::collections::BTreeSet<_>>();
    assert!(endings.iter().eq(["DRAW!", "WINNER! O", "WINNER! X"]), "{endings:?}");

    let screen = play(&["tictactoe", "--auto"], "").unwrap();
    assert_eq!(screen, auto(screen.lines().next().unwrap()["seed: ".len()..].parse().unwrap()));
}

#[test]
fn minesweeper_can_be_won_and_lost() {
    let grid = Grid::new(Layout::new(4, 4, 3, FirstClick::Any).unwrap(), 5, &mut |_| {});
    let moves = |mines: bool| -> Vec<String> {
        let cells = grid.iter().filter(|(_, square)| (square.content == Content::Mine) == mines);
        cells.map(|((row, col), _)| format!("{},{}\n", row + 1, col + 1)).collect()
    };
    let words = ["minesweeper", "--rows=4", "--seed=5", "--first-click=any"];
    let won = play(&words, moves(false).concat()).unwrap();
    assert!(won.ends_with("You won!\nCells opened: 13, seed: 5\n"), "{won}");

    let mine = &moves(true)[0];
    let lost = play(&words, format!("F {mine}{mine}flag {mine}{mine}")).unwrap();
    let (before, end) = lost.rsplit_once("exit: ").unwrap();
    assert!(before.contains("flags: 1") && before.contains("is flagged") && !before.contains('*'));
    assert!(end.contains("You lost") && end.matches('*').count() == 3, "{lost}");

    let error = play(&["minesweeper", "--mines", "-1"], "").unwrap_err().to_string();
    assert!(error.contains("between 0 and 80"), "{error}");
}

#[test]
fn a_bad_config_names_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.json");
    let error = || format!("{:#}", Config::load(&path).unwrap_err());
    assert!(error().contains("game.json: "));
    for (text, cause) in [
        (r#"{"size": 11}"#, "Size must be between 3 and 10. You set: 11"),
        (r#"{"size": "3"}"#, r#"Size must be a whole number. You set: "3""#),
        (r#"{"size": 3,"#, "broken JSON: EOF while parsing a value at line 1 column 11"),
        (r#"{"sise": 3}"#, r#"unknown setting "sise""#),
        (r#"{"characters": "XO"}"#, "Characters must be a list of strings"),
        (r#"{"characters": ["X", " "]}"#, "Character 2 is empty"),
        (r#"{"characters": ["X", "O", "X"]}"#, r#"Character "X" is repeated"#),
        (r#"{"characters": ["X", "\u001b[2J"]}"#, r#"Character "\u{1b}[2J" must be"#),
        (r#"{"characters": ["X"]}"#, "there is one player for each character: Players must be"),
        ("[3]", "expected an object"),
        (&" ".repeat(70_000), "the file is larger than 64 KiB"),
    ] {
        std::fs::write(&path, text).unwrap();
        assert!(error().contains(&format!("game.json: {cause}")), "{}", error());
    }
}

fn load(bytes: &[u8]) -> anyhow::Result<Config> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    Config::load(file.path())
}

proptest! {
    #[test]
    fn a_config_reads_the_same_however_it_was_saved(
        size in 3..=10_usize,
        marks in prop::collection::btree_set("[a-zé😀]", 2..=3),
        gap in "[ \t\r\n]{0,3}",
        (bom, shout, encoding) in (any::<bool>(), any::<bool>(), 0..3),
    ) {
        let characters: Vec<String> = marks.into_iter().collect();
        // Without its byte order mark, UTF-16 is read only as far as ASCII goes.
        let bom = bom || encoding > 0 && !characters.concat().is_ascii();
        let (bom, key) = (if bom { "\u{feff}" } else { "" }, if shout { "Size" } else { "size" });
        let list = serde_json::json!(characters);
        let text = format!(r#"{bom}{gap}{{"{key}"{gap}:{size},{gap}"characters":{list}}}{gap}"#);
        let bytes: Vec<u8> = match encoding {
            0 => text.into_bytes(),
            1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        prop_assert_eq!(load(&bytes).unwrap(), Config { size, characters });
    }

    #[test]
    fn a_damaged_config_is_refused_or_playable(
        edits in prop::collection::vec((0..43_usize, prop::sample::select(&b"019-.e\"\\,:[]{}X \0\xff"[..])), 1..3),
    ) {
        let mut bytes = br#"{"size": 10, "characters": ["X", "O", "W"]}"#.to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(Config { size, characters }) = load(&bytes) {
            prop_assert!(tenhertz_shared::tictactoe::Board::new(size, characters.len()).is_ok());
        }
    }
}
