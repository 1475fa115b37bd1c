//! Signing in and out, changing the password, and what another site cannot do.

use super::*;

const CHANGE: &str = "action=change_password&old=correct+horse&new=N3w&again=N3w";

#[test]
fn a_session_lasts_until_its_holder_signs_out() {
    let mut server = Server::start(&[]);
    server.account("Ada");
    let reply = sign_in(&server, " ada ", PASSWORD, &[]);
    let cookie = reply.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.ends_with("; HttpOnly; SameSite=Lax") && !cookie.contains("horse"), "{cookie}");
    assert_eq!(reply.headers["location"], "./me");
    let (here, elsewhere) = (Author::from(&reply), Author::sign_in(&server, "ada"));

    // A bot keeps 32 tokens, and its restarts must not push out its author's.
    (0..40).for_each(|_| drop(server.account("ada")));
    server.restart();
    let page = here.get(&server, "/me");
    assert!(page.text().contains(">Ada</strong>"));
    assert_eq!(page.headers["cache-control"], "no-store");

    let mut view = here.watch(&server, "ada");
    let reply = here.post(&server, "action=sign_out");
    assert!(reply.headers["set-cookie"].to_str().unwrap().contains("Max-Age=0"));
    assert!(!here.is_signed_in(&server) && elsewhere.is_signed_in(&server));
    assert_eq!(here.get(&server, "/me/bots").status, 403);
    assert!(view.closed_with("bad_credentials").contains("not signed in"));
}

#[test]
fn an_account_keeps_its_newest_32_sessions_and_they_push_out_no_bots_token() {
    let server = Server::start(&[]);
    let token = server.account("ada").welcome["token"].take();
    let browsers: Vec<_> = (0..33).map(|_| Author::sign_in(&server, "ada")).collect();
    assert!(!browsers[0].is_signed_in(&server) && browsers[1].is_signed_in(&server));
    server.connect().hello(json!({ "token": token }));
}

#[test]
fn a_sessions_token_and_a_bots_cannot_stand_in_for_each_other() {
    let server = Server::start(&[]);
    let bots_token = server.account("ada").welcome["token"].take();
    let cookie = Author::sign_in(&server, "ada").cookie;
    let token = cookie.rsplit_once('=').unwrap().1;
    let mut bot = server.connect();
    bot.send_hello(json!({ "token": token }));
    bot.closed_with("bad_credentials");

    let extended = token.replacen('.', ".9", 1);
    for wrong in [bots_token.as_str().unwrap(), &extended, &token[..token.len() - 1], ""] {
        let author = Author { cookie: format!("tenhertz_session={wrong}") };
        assert!(!author.is_signed_in(&server), "{wrong}");
    }
}

#[test]
fn a_mistyped_name_registers_nothing() {
    let server = Server::start(&[]);
    for name in ["adda", "\"><i>", "a\0b"] {
        let reply = sign_in(&server, name, "Secret", &[]);
        let page = reply.text();
        assert!(reply.status == 403 && page.contains("no account has that name"), "{page}");
        assert!(!page.contains("Secret") && !page.contains("<i>"), "{page}");
    }
    assert_eq!(server.post("/me", "action=sign_in&login=adda").status, 400);
    assert!(server.post("/Credentials", "login=adda&password=other").text().contains("is yours"));
}

#[test]
fn where_registration_is_closed_the_forms_say_who_hands_out_logins() {
    for (registration, is_closed) in [("open", false), ("closed", true)] {
        let server = Server::start(&["--registration", registration]);
        let [me, credentials] = ["/me", "/Credentials"].map(|path| server.get(path).text());
        for page in [&me, &credentials] {
            assert_eq!(page.contains("the organiser hands out logins"), is_closed, "{page}");
        }
        assert!(me.contains("<form") && credentials.contains("<form") != is_closed);
    }
}

#[test]
fn wrong_passwords_count_together_at_the_forms_and_in_hello() {
    let server = Server::start(&["--password-attempts", "3"]);
    server.account("ada");
    let ada = Author::sign_in(&server, "ada");
    let page = sign_in(&server, "ada", "guess", &[]).text();
    assert!(page.contains(">wrong password.<"), "{page}");
    assert_eq!(ada.post(&server, "action=change_password&old=guess&new=a&again=a").status, 403);
    let mut bot = server.connect();
    bot.send_hello(json!({ "name": "ada", "password": "guess" }));
    bot.closed_with("bad_credentials");
    assert_eq!(sign_in(&server, "ada", PASSWORD, &[]).status, 429);
}

#[test]
fn another_site_cannot_sign_in_send_a_form_or_watch() {
    let server = Server::start(&[]);
    server.account("ada");
    let ada = Author::sign_in(&server, "ada");
    for foreign in [
        ("origin", "https://elsewhere.test"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ] {
        let reply = sign_in(&server, "ada", PASSWORD, &[foreign]);
        assert!(reply.status == 403 && !reply.headers.contains_key("set-cookie"), "{foreign:?}");
        for form in ["action=sign_out", CHANGE] {
            let headers = [foreign, ("cookie", &ada.cookie)];
            assert_eq!(request("POST", &server.url("/me"), &headers, form.as_bytes()).status, 403);
        }
    }
    assert!(ada.is_signed_in(&server));
    let refusal =
        ada.watch_from(&server, "ada", "http://127.0.0.1:1").closed_with("bad_credentials");
    assert!(refusal.contains("another site"));

    let proxied = [("origin", "https://arena.test:8443"), ("host", "arena.test:8443")];
    let reply = sign_in(&server, "ada", PASSWORD, &proxied);
    assert!(reply.headers["set-cookie"].to_str().unwrap().ends_with("; Secure"));
}

#[test]
fn a_new_password_ends_the_bots_connections_their_tokens_and_other_sessions() {
    let server = Server::start(&[]);
    let mut bot = named_bot(&server, "ada", "v2");
    let (here, elsewhere) = (Author::sign_in(&server, "ada"), Author::sign_in(&server, "ada"));
    let long = "x".repeat(1025);
    for (old, new, again, words) in [
        ("guess", "N3w", "N3w", "wrong password"),
        ("correct+horse", "N3w", "n3w", "not the same both times"),
        ("correct+horse", "+", "+", "more than spaces"),
        ("correct+horse", &long, &long, "at most 1024 bytes"),
    ] {
        let form = format!("action=change_password&old={old}&new={new}&again={again}");
        let page = here.post(&server, &form).text();
        assert!(page.contains(words) && page.contains("Sign out"), "{page}");
    }
    assert_eq!(server.post("/me", CHANGE).status, 403);

    let renewed = Author::from(&here.post(&server, CHANGE));
    assert!(bot.closed_with("kicked").contains("password has changed"));
    assert_eq!([renewed, here, elsewhere].map(|it| it.is_signed_in(&server)), [true, false, false]);
    for old in
        [json!({ "token": bot.welcome["token"] }), json!({ "name": "ada", "password": PASSWORD })]
    {
        let mut again = server.connect();
        again.send_hello(old);
        again.closed_with("bad_credentials");
    }
    server.connect().hello(json!({ "name": "ada", "password": "N3w" }));
}

#[test]
fn a_ban_or_a_reset_ends_a_session() {
    let server = Server::start(&[]);
    for (name, order) in [("ada", "ban"), ("bo", "reset-password")] {
        server.account(name);
        let author = Author::sign_in(&server, name);
        server.as_admin("POST", order, &json!({ "name": name }).to_string());
        assert!(!author.is_signed_in(&server), "{order}");
        assert_eq!(sign_in(&server, name, PASSWORD, &[]).status, 403);
    }
}
