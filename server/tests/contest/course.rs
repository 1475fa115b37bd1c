//! An organiser's whole job, with the commands that the manual gives. `.ci/suites/contest` runs it.

use std::{fs, net::TcpListener, process::Command};

use serde_json::json;
use tempfile::TempDir;

use super::{assert_grades_agree, bots::class, finished, rooms_in_play, roster, rows, stage_when};
use crate::harness::{Server, tenhertz};

/// Runs a command line that starts with `tenhertz`, and returns what it printed.
fn run(command: impl Fn() -> Command, line: &str) -> String {
    let output = command().args(&shell_words::split(line).unwrap()[1..]).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs Python and Node.js, and takes two minutes"]
fn sixty_people_play_heats_and_a_final_through_a_crash() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("cs101");
    let within = |folder: &std::path::Path| {
        let mut command = tenhertz();
        command.current_dir(folder);
        command
    };
    run(|| within(parent.path()), "tenhertz init cs101");
    let run = |line| run(|| within(&folder), line);
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();

    // Only the port and the lengths of time differ from what `init` wrote.
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let settings = read("tenhertz.toml").replace("0.0.0.0:29080", &address.to_string());
    let times = "round = '4s'\npause = '500ms'\nstage-wait = '20s'\nmax-load = 100\n";
    fs::write(folder.join("tenhertz.toml"), settings + times).unwrap();
    fs::write(folder.join("students.csv"), roster(20)).unwrap();
    let mut server = Server::start_as_it_is(within(&folder), parent);

    run("tenhertz admin roster students.csv -o logins.csv");
    let logins = rows(&read("logins.csv"));
    let _bots = class(&server, address, &logins[..57]);
    let absent = &logins[57]["account"];
    run("tenhertz admin stage heats --rounds 6");
    run("tenhertz admin start heats");

    // A second bot of the absent team is no entrant, and nor is a stranger.
    let hello = json!({ "name": absent, "password": logins[57]["password"], "bot": "crasher" });
    let mut crasher = server.connect().hello(hello);
    let rooms = rooms_in_play(&server, "heats");
    let mut sizes: Vec<_> =
        rooms.iter().map(|it| it["players"].as_array().unwrap().len()).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [6, 6, 7]);
    for room in &rooms {
        crasher.join(json!({ "game": "rogue", "room": room["room"] }));
        crasher.refused("room_full");
    }
    let mut stranger = server.connect();
    stranger.send_hello(json!({ "name": "eve", "password": "let me in" }));
    stranger.refused("bad_credentials");

    stage_when(&server, "heats", |stage| stage["played"].as_u64() >= Some(2));
    rooms_in_play(&server, "heats");
    server.restart();
    let heats = finished(&server, "heats");
    assert_eq!([&heats[19]["name"], &heats[19]["absent"]], [&json!(absent), &json!(6)]);

    run("tenhertz admin stage final --rounds 10 --from heats --top 8");
    run("tenhertz admin start final");
    let finalists = finished(&server, "final");
    let best: Vec<_> = heats.iter().filter(|it| it["rank"].as_u64() <= Some(8)).collect();
    assert_eq!(finalists.len(), best.len());
    for team in best {
        assert!(
            finalists.iter().any(|it| it["name"] == team["name"] && it["played"] == 10),
            "{team}"
        );
    }

    run("tenhertz admin grades heats -o grades.csv");
    let of_final = within(&folder).args(["admin", "grades", "final"]).output().unwrap();
    let note = format!("note: {} of the people", 60 - 3 * finalists.len());
    assert!(of_final.stderr.starts_with(note.as_bytes()), "{of_final:?}");
    let export = run("tenhertz admin export");
    assert_grades_agree(&read("grades.csv"), &export, &logins, "heats", absent);
    let starts = server.log().matches("a round is starting").count();
    assert_eq!(starts, 17, "the round that was cut is the only one to be played again");
}
