//! The JavaScript runtime, as an author meets it through `tenhertz match … sandbox:PATH`.

use crate::bots::Bots;

/// A rogue bot that runs `act` on each tick. That is line 3.
fn bot(act: &str) -> String {
    format!(
        "import {{ run }} from './tenhertz.js';\nrun('rogue', () => function act(view) {{\n{act};\n\
         return {{ do: 'wait' }};\n}});\n"
    )
}

#[test]
fn the_starters_of_this_release_and_the_last_score_as_they_do_under_node() {
    let bots = Bots::new();
    bots.add_last_releases_starters();
    for game in ["rogue", "tictactoe", "minesweeper"] {
        bots.add_starter(game, "javascript", game);
    }
    let shrines = ["random", "random", "random", "--options", "rules=shrines,round_ticks=150"];
    // The last release's starter searches on every tick, so in a longer round it would be late.
    for (game, folder, rest) in [
        ("rogue", "rogue", &["--options", "round_ticks=300"][..]),
        ("rogue", "rogue", &shrines),
        ("rogue", "javascript", &["--options", "round_ticks=20"]),
        ("tictactoe", "tictactoe", &["random", "--options", "size=5"]),
        ("minesweeper", "minesweeper", &[]),
    ] {
        let [hosted, native] =
            ["sandbox:{}", "node {}/bot.js"].map(|form| bots.scores(game, form, &[folder], rest));
        assert_eq!(hosted, native, "{folder}");
    }
}

#[test]
fn a_bot_has_its_modules_its_data_and_its_edits_to_the_sdk() {
    let bots = Bots::new();
    bots.add_starter("mine", "javascript", "rogue");
    let uses = r#"
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import callBack, * as plans from "./Plans/opening.js";
import { count, /* a comment */ add as addOne, // another
  weights, seven, star } from "./plans/opening.js";
import old, { first } from "./old.cjs";
export function back() { return "import x from 'a string'"; }
addOne();
await sleep(500);
console.log("%s, %d", callBack(), count, plans.count, weights, seven, star, old, first);
console.error(JSON.parse(readFileSync("weights.json")), [...readFileSync(plans.moves)]);
console.log((await import("./plans/more.js")).default, performance.now() > 500);
"#;
    let opening = r#"
import { back } from "../bot.js";
import weights from "../weights.json" with { type: "json" };
export let count = 0;
export function add() { count++; }
export const moves = new URL("moves.bin", import.meta.url);
export { weights };
export { default as seven } from "./more.js";
export * from "./more.js";
export default function () { return back(); }
"#;
    let source = format!("\u{feff}#!/usr/bin/env node\n{uses}{}", bots.read("mine/bot.js"));
    bots.write("mine/bot.js", source.replace('\n', "\r\n"));
    bots.write("mine/plans/opening.js", opening);
    bots.write(
        "mine/plans/more.js",
        "export const star = '*', n = 7; export default n\nexport {};",
    );
    bots.write("mine/plans/moves.bin", b"\xff\r\n");
    bots.write("mine/weights.json", "\u{feff}[1,\r\n\"é\"]");
    bots.write("mine/old.cjs", "exports.first = require('./weights')[0];");
    bots.write("mine/tenhertz.js", bots.read("mine/tenhertz.js").replace("`playing ", "`edited "));
    let prediction = "mine/prediction.js";
    bots.write(prediction, bots.read(prediction) + "console.log('predicting');");

    let output = bots.output_of("mine");
    let expected = "predicting\nimport x from 'a string', 1 1 [ 1, 'é' ] 7 * { first: 1 } 1\n\
                    [ 1, 'é' ] [ 255, 13, 10 ]\n7 true\nedited rogue";
    assert!(output.starts_with(expected), "{output}");
}

#[test]
fn chance_and_time_repeat_with_the_seed_and_the_environment_is_empty() {
    let bots = Bots::new();
    let chance = "Math.random(), crypto.getRandomValues(new Uint32Array(1))[0]";
    let others = "performance.now(), new Date().toISOString(), process.env";
    bots.write("one/bot.js", bot(&format!("console.log({chance}, {others})")));
    bots.write("two/bot.js", bots.read("one/bot.js"));
    let first = bots.output_of("one");
    assert_eq!(first, bots.output_of("one"));

    bots.scores("rogue", "sandbox:{}", &["one", "two"], &["--options", "round_ticks=10"]);
    let tick = |name, index: usize| {
        let log = bots.log(name);
        Vec::from_iter(log.lines().nth(index + 1).unwrap().split(' ').map(String::from))
    };
    let (early, late, other) = (tick("one", 0), tick("one", 9), tick("two", 0));
    assert!(early[0] != other[0] && early[1] != other[1], "{early:?} {other:?}");
    let ms = late[2].parse::<f64>().unwrap() - early[2].parse::<f64>().unwrap();
    assert!((500.0..1000.0).contains(&ms), "nine ticks took {ms} ms of game time");
    assert!(late[3].starts_with("2000-01-01T00:00:0") && late[4] == "{}", "{late:?}");
}

#[test]
fn a_bot_that_goes_wrong_is_told_why_and_where_and_its_opponent_plays_on() {
    let missing = |what, line| {
        format!(
            "{what} is not available to a hosted bot. A connected bot may use it (bot.js, {line}"
        )
    };
    let with_fs = |act| format!("import fs from 'node:fs'; {}", bot(act));
    let offenders = [
        ("syntax", bot("1 +"), "SyntaxError: expected expression, got ';' (bot.js, line 3)"),
        ("brace", "function f() {\n}\n}\nf();\nf();".into(), "no partner (bot.js, line 3)"),
        ("inner", "import './lib/a.js'".into(), "is null (lib/a.js, line 2)"),
        ("json", "import './a.json'".into(), "of the JSON data (a.json, line 2)"),
        ("export", "\nimport { ran } from './tenhertz.js'".into(), "export ran (bot.js, line 2)"),
        ("throw", bot("view.no.such"), "view.no is undefined (bot.js, line 3, tick 0)"),
        ("loop", bot("for (;;);"), "is there an endless loop?"),
        ("recursion", bot("act(view)"), "too much recursion (bot.js, line 3, tick 0)"),
        ("nested", bot("const a = { toJSON: () => [a] }; JSON.stringify(a)"), "recursion"),
        ("huge", bot("new Uint8Array(1e9)"), "the limit is 64 MiB"),
        ("flood", bot("for (;;) console.log('x'.repeat(1000))"), "out of fuel"),
        ("read", with_fs("fs.readFileSync('../secret.txt')"), "can read only the files submitted"),
        ("write", with_fs("fs.writeFileSync('a', 'b')"), &missing("of \"node:fs\"", "line 3")),
        ("socket", "\nimport 'node:net'".into(), &missing("\"node:net\"", "line 2")),
        ("fetch", "await fetch('http://bot.invalid/')".into(), &missing("invalid/)", "line 1")),
        ("package", "await import('lodash')".into(), &missing("\"lodash\"", "line 1")),
        ("exit", bot("process.exit(3)"), "process.exit(3) (bot.js, line 3, tick 0)"),
        ("idle", "import './tenhertz.js'".into(), "bot.js ended without playing"),
        ("game", bot("").replace("rogue", "go"), "this bot plays go, but the match is of rogue"),
    ];
    let bots = Bots::new();
    bots.write("secret.txt", "not submitted");
    bots.write("inner/lib/a.js", "export const a = null;\na.b;");
    bots.write("json/a.json", "[1,\n,]");
    // Its garbage is several times the memory, so the collector must run in time.
    let litter = "for (let i = 0; i < 200; i++) globalThis.litter = new Uint8Array(1 << 20);";
    bots.write("innocent/bot.js", litter.to_owned() + &bot(""));
    bots.assert_causes("bot.js", &offenders);
}
