//! `/Credentials`, the flags that say who may enter, and where secrets must never appear.

use std::fs;

use super::*;
use crate::harness::tenhertz;

#[test]
fn the_form_registers_and_checks_an_account_that_bots_can_use() {
    let server = Server::start(&["--join-code", "sesame", "--guests", "false"]);
    assert!(server.get("/Credentials").text().contains("name=\"code\""));
    for (form, status, words) in [
        ("login=Ada&password=p%26ss+W0rd&code=", 403, "needs a join code"),
        ("login=Ada+&password=p%26ss+W0rd&code=sesame", 200, "is yours"),
        ("login=ada&password=p%26ss+W0rd", 200, "That is the password"),
        ("login=ada&password=W0rd", 403, "wrong password"),
        ("login=%22%3E%3Ci%3E&password=W0rd&code=sesame", 400, "1 to 32"),
        ("{}", 400, "login and password"),
    ] {
        let reply = server.post("/Credentials", form);
        let page = reply.text();
        assert!(reply.status == status && page.contains(words), "{form}: {page}");
        assert!(!page.contains("W0rd") && !page.contains("<i>") && !page.contains('`'), "{page}");
        assert!(!reply.headers.contains_key("set-cookie"));
    }
    let bot =
        server.connect().hello(json!({ "name": "ada", "password": "p&ss W0rd", "bot": "v2" }));
    assert_eq!(bot.welcome["name"], "Ada/v2");
    let mut guest = server.connect();
    guest.send_hello(json!({ "name": "bo", "code": "sesame" }));
    assert!(guest.refused("bad_credentials").contains("no guests"));
}

#[test]
fn two_hundred_students_register_in_the_same_second() {
    let server = Server::start(&[]);
    let mut students: Vec<_> = (0..200).map(|_| server.connect()).collect();
    for (number, student) in students.iter_mut().enumerate() {
        student.send_hello(json!({ "name": format!("student{number}"), "password": "pw" }));
    }
    for (number, student) in students.iter_mut().enumerate() {
        assert_eq!(student.expect("welcome")["name"], format!("student{number}"));
    }
}

#[test]
fn no_secret_reaches_the_log_the_database_or_a_route() {
    let server = Server::start(&["--pace", "lockstep", "--join-code", "the-join-code"]);
    let hello = |name| json!({ "name": name, "password": "the-password", "code": "the-join-code" });
    let (mut ada, mut bo) =
        (server.connect().hello(hello("ada")), server.connect().hello(hello("bo")));
    let result = stored(&server, duel(&mut ada, &mut bo, json!({})));

    let mut seen = Vec::new();
    for wrong in [
        json!({ "name": "ada", "password": "the-wrong-one" }),
        json!({ "name": "ada", "password": ["the-wrong-one"] }),
        json!({ "token": "the-wrong-one" }),
        json!({ "name": "cy", "code": "the-wrong-one" }),
    ] {
        let mut client = server.connect();
        client.send_hello(wrong);
        seen.push(client.expect("error").to_string());
    }
    let reset = server.as_admin("POST", "reset-password", r#"{"name":"bo"}"#).json();
    for path in ["/metrics", "/database", "/api/rooms", &format!("/api/matches/{}", id(&result))] {
        seen.push(server.get(path).text());
    }
    seen.extend(["export", "players", "backup"].map(|get| server.as_admin("GET", get, "").text()));
    for file in fs::read_dir(server.folder()).unwrap() {
        seen.push(String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into());
    }

    let seen = seen.concat();
    assert!(seen.contains("$argon2id$") && seen.contains("account registered"));
    // A token's selector is stored, so look for the secret that ends it.
    let token = ada.welcome["token"].as_str().unwrap().rsplit('.').next().unwrap();
    let new_password = reset["password"].as_str().unwrap();
    for secret in
        ["the-password", "the-wrong-one", "the-join-code", ADMIN_TOKEN, token, new_password]
    {
        assert!(!seen.contains(secret), "{secret} got out");
    }
}

#[test]
fn help_shows_no_secret_from_the_environment() {
    let secrets = ["JOIN_CODE", "ADMIN_TOKEN", "DATABASE", "URL"]
        .map(|name| (format!("TENHERTZ_{name}"), "hunter2"));
    for command in ["serve", "admin", "admin backup", "admin copy"] {
        let help = tenhertz().args(command.split(' ')).arg("--help").envs(secrets.clone()).output();
        let help = String::from_utf8(help.unwrap().stdout).unwrap();
        assert!(help.contains("TENHERTZ_ADMIN_TOKEN") && !help.contains("hunter2"), "{help}");
    }
}
