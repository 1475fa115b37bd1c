//! Starting the server, and being unable to.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    process::Stdio,
};

use serde_json::{Value, json};

use crate::harness::{Client, Server, eventually, request, tenhertz};

/// What `tenhertz` says when these flags stop it.
fn refusal(flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let output =
        tenhertz().current_dir(&folder).args(flags).env("RUST_BACKTRACE", "1").output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn what_stops_start_up_is_said_in_one_line() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    for (flags, cause) in [
        (&["--listen", &taken][..], "in use"),
        (&["--listen", "127.0.0.1:0", "--internal-listen", &taken], "with --internal-listen"),
        (&["--listen", "8080"], "address and a port"),
        (&["--listen", "127.0.0.1:0", "--database", "no/such/folder/x.db"], "no/such/folder"),
        (&["--listen", "127.0.0.1:0", "--map", "missing.txt"], "missing.txt"),
    ] {
        let said = refusal(flags);
        assert!(said.contains(cause) && said.lines().count() == 1, "{said}");
    }
    assert!(refusal(&["--round", "300"]).contains("300s"));
}

#[test]
#[cfg(not(feature = "hosting"))]
fn a_build_without_the_sandbox_says_how_to_get_one() {
    const ADVICE: &str = "--features hosting";
    for words in [
        &["--listen", "127.0.0.1:0", "--hosted-jobs", "1"][..],
        &["worker", "--database", "tenhertz.db"],
        &["runtimes", "install"],
        &["match", "rogue", "sandbox:."],
    ] {
        assert!(refusal(words).contains(ADVICE), "{words:?}");
    }
    let server = Server::start(&[]);
    let upload = server.post("/api/submissions?game=rogue", "import tenhertz");
    assert!(upload.status == 501 && upload.text().contains(ADVICE));
    let stage = crate::harness::admin(&server, "stage heats --rounds 1 --hosted");
    assert!(stage.unwrap_err().contains(ADVICE));
}

#[test]
fn the_link_that_is_printed_signs_the_admin_in() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = tenhertz();
    command.current_dir(&folder).env("TENHERTZ_LISTEN", "127.0.0.1:0").stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let lines: Vec<_> = BufReader::new(child.stdout.take().unwrap()).lines().take(4).collect();
    let lines: Vec<_> = lines.into_iter().map(Result::unwrap).collect();
    let address = lines[0].strip_prefix("listening on http://").unwrap().parse().unwrap();
    let (_, token) = lines.iter().find_map(|line| line.split_once("/watch#token=")).unwrap();
    let rooms = Client::connect(address, &format!("/api/browser?token={token}")).recv();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(rooms["role"], "admin");
    assert!(lines[3].ends_with(&format!("http://{address}/admin#token={token}")), "{lines:?}");
}

#[test]
fn probes_and_metrics_answer_and_a_missing_path_does_not() {
    let server = Server::start(&[]);
    for path in ["/RogueCloudServerHealth", "/RogueCloudServer/RogueCloudServerHealth", "/ready"] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }
    assert_eq!(request("HEAD", &server.url("/ready"), &[], &[]).status, 200);
    assert_eq!(server.post("/ready", "").status, 405);
    assert_eq!(server.get("/nowhere").status, 404);
    assert_eq!(server.post("/nowhere", "").status, 404);
    assert_eq!(server.get("/api/client").status, 426);

    let phase = r#"tenhertz_tick_phase_seconds_count{phase="step"}"#;
    eventually("a tick to be timed", || (server.metric(phase) > 0.0).then_some(()));
    let metrics = server.get("/metrics").text();
    let mut series = metrics.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    assert!(series.all(|line| line.starts_with("tenhertz_")));
}

#[test]
fn the_log_can_be_json() {
    let mut command = tenhertz();
    command.env("RUST_LOG", "tenhertz=debug");
    let server = Server::start_with(command, &["--log-format", "json", "--round", "100ms"]);
    let mut ada = server.guest("ada");
    ada.join(json!({ "game": "rogue" }));
    let end = ada.until("end");
    let log = server.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["id"] == end["match"] && line["level"] == "DEBUG"),
        "{log}"
    );
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_new_database() {
    use std::os::unix::fs::PermissionsExt;
    let server = Server::start(&[]);
    drop(server.account("ada"));
    for name in ["tenhertz.db", "tenhertz.db-wal"] {
        let mode = server.folder().join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{name}");
    }
}
