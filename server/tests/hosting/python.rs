//! The Python runtime, as an author meets it through `tenhertz match … sandbox:PATH`.

use crate::{
    bots::{Bots, SHORT_ROUND},
    support::play,
};

/// A rogue bot that runs `act` on each tick. That is line 4.
pub fn bot(act: &str) -> String {
    format!(
        "import tenhertz.rogue\nclass Bot(tenhertz.rogue.Strategy):\n  def act(self, world, context):\n    \
         {act}\ntenhertz.run(Bot())\n"
    )
}

#[test]
fn the_starters_of_this_release_and_the_last_score_as_they_do_on_native_python() {
    let bots = Bots::new();
    bots.add_last_releases_starters();
    for game in ["rogue", "tictactoe", "minesweeper"] {
        bots.add_starter(game, "python", game);
    }
    for (game, folders, rest) in [
        ("rogue", &["rogue", "python"][..], &["--options", "round_ticks=300"][..]),
        ("tictactoe", &["tictactoe"], &["random", "--options", "size=5"]),
        ("minesweeper", &["minesweeper"], &[]),
    ] {
        let [hosted, native] = ["sandbox:{}", "python3 -B {}/bot.py"]
            .map(|form| bots.scores(game, form, folders, rest));
        assert_eq!(hosted, native, "{game}");
    }
}

#[test]
fn a_bot_has_its_modules_its_data_and_its_edits_to_the_sdk() {
    let bots = Bots::new();
    bots.add_starter("mine", "python", "rogue");
    let uses = r#"
import importlib.resources, json, pathlib, queue, sys
here = pathlib.Path(__file__).parent
sys.path.append(str(here / "vendor"))
import extra, plans.opening
print(json.load(open("weights.json")), json.loads((here / "Weights.json").read_text()))
print(importlib.resources.files("plans").joinpath("moves.bin").read_bytes())
print(plans.opening.FIRST, extra.NAME, queue.WHOSE, tenhertz.rogue.EDITED, file=sys.stderr)
"#;
    bots.write("mine/bot.py", bots.read("mine/bot.py") + uses);
    bots.write("mine/weights.json", "\u{feff}[1,\r\n\"é\"]");
    bots.write("mine/plans/__init__.py", "\u{feff}STEP = 'north'\r\n");
    bots.write("mine/plans/opening.py", "from . import STEP as FIRST");
    bots.write("mine/plans/moves.bin", b"\xff\r\n");
    bots.write("mine/vendor/extra.py", "NAME = __name__");
    bots.write("mine/queue.py", "WHOSE = 'mine'");
    let sdk = "mine/tenhertz/rogue/__init__.py";
    bots.write(sdk, bots.read(sdk) + "EDITED = 'edited'\n");

    let output = bots.output_of("mine");
    let expected = "[1, 'é'] [1, 'é']\nb'\\xff\\r\\n'\nnorth extra mine edited\n";
    assert!(output.starts_with("match m1: rank 1") && output.ends_with(expected), "{output}");
}

#[test]
fn the_docs_list_just_the_modules_that_can_be_imported_and_each_works() {
    let bots = Bots::new();
    bots.write("all/bot.py", bot("pass") + include_str!("python/library.py"));
    bots.write("all/other.py", "ANSWER = 42");
    let output = bots.output_of("all");
    let real = output.lines().find_map(|line| line.strip_prefix("modules: ")).unwrap();

    let page = include_str!("../../../docs/hosted-python.md");
    let list = page.split_once("```text modules\n").unwrap().1.split_once("```").unwrap().0;
    assert_eq!(Vec::from_iter(list.split_whitespace()), Vec::from_iter(real.split(' ')));
    assert!(output.contains("a warning is output too") && output.ends_with("handler ran\n"));
}

#[test]
fn chance_and_time_repeat_with_the_seed_and_the_environment_is_empty() {
    let bots = Bots::new();
    let imports = "import datetime, os, random, secrets, time, uuid";
    let chance = "random.random(), random.Random().random(), secrets.token_hex(), uuid.uuid4()";
    let others = "time.time(), datetime.datetime.now().time(), hash('a'), dict(os.environ)";
    bots.write("one/bot.py", bot(&format!("{imports}; print({chance}, {others})")));
    bots.write("two/bot.py", bots.read("one/bot.py"));
    let first = bots.output_of("one");
    assert_eq!(first, bots.output_of("one"));

    play(bots.command("rogue").args(["sandbox:one", "sandbox:two"]).args(SHORT_ROUND));
    let tick = |name, index| {
        Vec::from_iter(bots.log(name).lines().nth(index).unwrap().split(' ').map(String::from))
    };
    let (early, late, other) = (tick("one", 0), tick("one", 9), tick("two", 0));
    assert!((0..4).all(|index| early[index] != other[index]), "{early:?} {other:?}");
    let seconds = late[4].parse::<f64>().unwrap() - early[4].parse::<f64>().unwrap();
    assert!((0.5..1.0).contains(&seconds), "nine ticks took {seconds} s of game time");
    assert!(first.lines().take(10).all(|line| line.ends_with(" {}")), "{first}");
}

#[test]
fn a_bot_that_goes_wrong_is_told_why_and_where_and_its_opponent_plays_on() {
    let no_module = |name| format!("A connected bot may use {name} (bot.py, line 4, tick 0)");
    let memoised = "import functools; f = functools.cache(lambda n: f(n + 1)); f(0)";
    let other_game = "import tenhertz\nclass Bot(tenhertz.Bot):\n  game = 'tictactoe'\n  \
                      act = print\ntenhertz.run(Bot())";
    let offenders = [
        ("syntax", bot("return 1 +"), "SyntaxError: invalid syntax (bot.py, line 4)"),
        ("inner", bot("import lib.a"), "division by zero (lib/a.py, line 2, tick 0)"),
        ("sdk", bot("world.can_attack(None)"), "(bot.py, line 4, tick 0)"),
        ("loop", bot("while True: pass"), "is there an endless loop?"),
        ("recursion", bot("self.act(world, context)"), "RecursionError: maximum recursion depth"),
        ("memoised", bot(memoised), "RecursionError: maximum recursion depth"),
        ("huge", bot("bytearray(10**9)"), "the limit is 64 MiB; MemoryError (bot.py, line 4"),
        ("flood", bot("while True: print('x' * 1000)"), "out of fuel"),
        ("read", bot("open('../secret.txt')"), "can read only the files that were submitted"),
        ("write", bot("open('notes.txt', 'w')"), "a hosted bot cannot write files: 'notes.txt'"),
        ("mkdir", bot("import os; os.mkdir('a')"), "a hosted bot cannot use os.mkdir"),
        ("queue", bot("import queue; queue.Queue().get()"), "would wait for ever"),
        ("socket", bot("import socket"), &no_module("socket")),
        ("numpy", bot("import numpy as np"), &no_module("numpy")),
        ("idle", "import tenhertz".into(), "bot.py ended without playing"),
        ("game", other_game.into(), "this bot plays tictactoe, but the match is of rogue"),
    ];
    let bots = Bots::new();
    bots.write("secret.txt", "not submitted");
    bots.write("inner/lib/a.py", "count = 0\nmean = 1 / count\n");
    // It catches what the others die of, and needs most of the memory.
    bots.write(
        "innocent/bot.py",
        bot("try: bytes(40 << 20); import numpy\n    except ImportError: pass"),
    );
    bots.assert_causes("bot.py", &offenders);
    let traceback = bots.log("inner");
    assert!(
        traceback.contains("    import lib.a\n") && traceback.contains("    mean = 1 / count\n")
    );
    assert!(!traceback.contains("_hosted") && !traceback.contains("importlib"), "{traceback}");
}
