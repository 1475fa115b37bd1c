//! `tenhertz agent`. Its command here is a shell script, and the test itself plays the bot.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader, Read},
    net::SocketAddr,
    process::{Child, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::{Client, Server, request, tenhertz};

struct Agent {
    child: Child,
    address: SocketAddr,
}

impl Agent {
    fn start(server: &str, command: &[&str]) -> Self {
        let mut agent = tenhertz();
        agent.args(["agent", "--listen", "127.0.0.1:0", "--url", server, "--"]).args(command);
        agent.env("TENHERTZ_PASSWORD", "from-the-environment");
        let mut child = agent.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address: line.strip_prefix("listening on http://").unwrap().parse().unwrap() }
    }

    fn call(&self, method: &str, path: &str, headers: &[(&str, &str)]) -> u16 {
        request(method, &format!("http://{}{path}", self.address), headers, &[]).status
    }

    fn page(&self) -> Client {
        Client::connect(self.address, "/api/browser")
    }

    fn stop(&mut self, signal: Signal) {
        if self.child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.child), signal).unwrap();
            self.child.wait().unwrap();
        }
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.stop(Signal::TERM);
    }
}

fn printed(page: &mut Client) -> String {
    page.until_that(|message| message["stream"] == "stdout")["text"].as_str().unwrap().into()
}

#[test]
fn the_bot_starts_once_however_often_the_page_is_opened_and_again_on_restart() {
    let server = Server::start(&[]);
    let agent = Agent::start(&server.url(""), &["sh", "-c", "echo $TENHERTZ_URL; exec sleep 600"]);
    let mut page = agent.page();
    assert_eq!(page.expect("process")["running"], false);

    for _ in 0..3 {
        assert_eq!(agent.call("GET", "/StartAgent", &[]), 200);
    }
    assert_eq!(printed(&mut page), format!("ws://{}/api/client", agent.address));
    assert_eq!(agent.call("POST", "/api/restart", &[]), 204);
    printed(&mut page);

    // A message of the bot's marks the end of all that came before.
    let _bot = Client::connect(agent.address, "/api/client").hello(json!({ "name": "ada" }));
    let mut starts = 0;
    agent.page().until_that(|message| {
        starts += usize::from(message["text"] == "started sh");
        message["type"] == "welcome"
    });
    assert_eq!(starts, 2);
}

#[test]
fn the_page_gets_whole_views_actions_and_notes_but_no_secret() {
    let server = Server::start(&[]);
    let agent = Agent::start(&server.url(""), &["sh", "-c", "echo using $TENHERTZ_PASSWORD"]);
    agent.call("GET", "/StartAgent", &[]);
    assert_eq!(printed(&mut agent.page()), "using [hidden]");

    let mut bot = Client::connect(agent.address, "/api/client");
    bot.send_hello(json!({ "name": "ada", "password": "correct horse", "delta": true }));
    let token = bot.expect("welcome")["token"].as_str().unwrap().to_owned();
    bot.join(
        json!({ "game": "rogue", "options": { "rules": "shrines" }, "opponents": ["random"] }),
    );
    let map = bot.until("start")["setup"]["map"].as_str().unwrap().to_owned();
    let through = request("GET", &format!("http://{}{map}", agent.address), &[], &[]);
    assert_eq!(through.json(), server.get(&map).json());
    assert_eq!(agent.call("GET", "/api/maps/0", &[]), 404);

    let tick = bot.until("tick");
    let text = format!("correct horse {token}");
    bot.send(json!({ "type": "debug", "text": text, "marks": [{ "x": 1, "y": 2 }] }));
    bot.send(json!({ "type": "act", "tick": tick["tick"], "action": { "do": "wait" } }));

    let mut seen: Vec<Value> = Vec::new();
    agent.page().until_that(|message| {
        seen.push(message.clone());
        message["results"][0]["ok"] == true
    });
    let first = |kind: &str| seen.iter().find(|message| message["type"] == kind).unwrap();
    assert_eq!(*first("welcome"), json!({ "type": "welcome", "name": "ada" }));
    assert_eq!(first("debug")["text"], "[hidden] [hidden]");
    assert_eq!(first("act")["action"], json!({ "do": "wait" }));
    assert!(seen.iter().all(|message| message["type"] != "tick" || message["view"].is_object()));
    let stream = json!(seen).to_string();
    assert!(!stream.contains(&token) && !stream.contains("correct horse"));
}

#[test]
fn another_site_can_neither_start_the_bot_nor_reach_its_sockets() {
    let server = Server::start(&[]);
    let agent = Agent::start(&server.url(""), &["true"]);
    for header in [
        ("origin", "http://other.test"),
        ("host", "rebound.test"),
        ("sec-fetch-site", "cross-site"),
    ] {
        for path in ["/StartAgent", "/api/browser", "/api/client"] {
            assert_eq!(agent.call("GET", path, &[header]), 403, "{path} {header:?}");
        }
        assert_eq!(agent.call("POST", "/api/restart", &[header]), 403);
    }
    assert_eq!(agent.page().expect("process")["text"], "not started");
}

#[test]
fn no_process_outlives_the_agent() {
    let server = Server::start(&[]);
    let fifo = server.folder().join("alive");
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let script = "exec 3>\"$0\"; sleep 600 & echo ready; wait";
        let mut agent =
            Agent::start(&server.url(""), &["sh", "-c", script, fifo.to_str().unwrap()]);
        agent.call("GET", "/StartAgent", &[]);
        let mut alive = std::fs::File::open(&fifo).unwrap();
        printed(&mut agent.page());
        agent.stop(signal);
        // The pipe ends once the shell and its own child have both gone.
        let (sender, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(alive.read(&mut [0]).unwrap()));
        assert_eq!(ended.recv_timeout(crate::harness::WAIT_TIMEOUT), Ok(0));
    }
}

#[test]
fn a_missing_program_and_a_wrong_server_are_explained_on_the_page() {
    let server = Server::start(&[]);
    let agent = Agent::start(&server.url("/elsewhere"), &["no-such-program"]);
    agent.call("GET", "/StartAgent", &[]);
    let mut page = agent.page();
    let remark = page.until("output");
    assert!(remark["text"].as_str().unwrap().starts_with("cannot run no-such-program"), "{remark}");

    let why = Client::connect(agent.address, "/api/client").refused("unavailable");
    assert!(why.contains("/elsewhere/api/client"), "{why}");
    assert_eq!(page.until("error")["message"], why);
}

#[test]
fn it_listens_on_loopback_only() {
    let output =
        tenhertz().args(["agent", "--listen", "0.0.0.0:0", "--", "true"]).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("must be a loopback address"));
}

#[test]
fn the_bot_gets_the_servers_close_code() {
    let server = Server::start(&[]);
    let agent = Agent::start(&server.url(""), &["true"]);
    let mut bot = Client::connect(agent.address, "/api/client").hello(json!({ "name": "ada" }));
    server.as_admin("POST", "kick", r#"{"name":"~ada"}"#);
    bot.closed_with("kicked");
}

#[test]
fn a_guest_that_starts_again_is_the_same_player_and_a_second_copy_is_another() {
    let mut server = Server::start(&[]);
    let agent = Agent::start(&server.url(""), &["true"]);
    let sign_in = || Client::connect(agent.address, "/api/client").hello(json!({ "name": "ada" }));
    let stop = |server: &Server, bot: Client| {
        drop(bot);
        crate::harness::eventually("the bot to be away", || {
            let players = server.as_admin("GET", "players", "").json();
            (players["players"][0]["connected"] == false).then_some(())
        });
    };
    let mut first = sign_in();
    first.join(json!({ "game": "rogue" }));
    let start = first.until("start");
    stop(&server, first);

    let mut second = sign_in();
    assert_eq!(second.welcome["name"], "~ada");
    assert_eq!(second.until("start")["seat"], start["seat"]);
    let copy = sign_in();
    assert_eq!(copy.welcome["name"], "~ada-2");

    // With a new database, the server refuses the token that the agent has kept.
    let old_token = second.welcome["token"].clone();
    stop(&server, second);
    let address = server.address.to_string();
    server.kill();
    let _fresh = Server::start(&["--listen", &address]);
    assert_ne!(sign_in().welcome["token"], old_token);
}
