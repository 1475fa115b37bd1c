//! `/me`, as a browser would use it, and the live view of an author's own bot.

mod page;
mod signing_in;
mod watching;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Server, request};

const PASSWORD: &str = "correct horse";

/// A person who has signed in.
pub struct Author {
    cookie: String,
}

impl Author {
    pub fn sign_in(server: &Server, name: &str) -> Self {
        Self::sign_in_with(server, name, PASSWORD)
    }

    pub fn sign_in_with(server: &Server, name: &str, password: &str) -> Self {
        Self::from(&sign_in(server, name, password, &[]))
    }

    fn from(reply: &Reply) -> Self {
        assert_eq!(reply.status, 303, "{}", reply.text());
        let line = reply.headers["set-cookie"].to_str().unwrap();
        Self { cookie: format!("other=1; {}", line.split(';').next().unwrap()) }
    }

    pub fn get(&self, server: &Server, path: &str) -> Reply {
        request("GET", &server.url(path), &[("cookie", &self.cookie)], &[])
    }

    pub fn post(&self, server: &Server, form: &str) -> Reply {
        request("POST", &server.url("/me"), &[("cookie", &self.cookie)], form.as_bytes())
    }

    fn is_signed_in(&self, server: &Server) -> bool {
        self.get(server, "/me").text().contains("Sign out")
    }

    /// The words of each row of the table of bots.
    pub fn bots(&self, server: &Server) -> Vec<String> {
        rows(&self.get(server, "/me/bots").text())
    }

    pub fn watch(&self, server: &Server, bot: &str) -> Client {
        self.watch_from(server, bot, &server.url(""))
    }

    fn watch_from(&self, server: &Server, bot: &str, origin: &str) -> Client {
        let headers = [("cookie", &*self.cookie), ("origin", origin)];
        Client::connect_with(server.address, &format!("/api/browser?bot={bot}"), &headers)
    }
}

fn sign_in(server: &Server, name: &str, password: &str, headers: &[(&str, &str)]) -> Reply {
    let form = [("action", "sign_in"), ("login", name), ("password", password)];
    let body = serde_urlencoded::to_string(form).unwrap();
    request("POST", &server.url("/me"), headers, body.as_bytes())
}

/// The words of each row of the first table in `html`.
pub fn rows(html: &str) -> Vec<String> {
    let body = html.split_once("<tbody>").unwrap().1.split_once("</tbody>").unwrap().0;
    let words = |row: &str| {
        let texts = row.split('<').map(|part| part.split_once('>').unwrap_or_default().1);
        texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    body.split("<tr>").skip(1).map(words).collect()
}

pub fn named_bot(server: &Server, account: &str, bot: &str) -> Client {
    server.connect().hello(json!({ "name": account, "password": PASSWORD, "bot": bot }))
}

fn wait() -> Value {
    json!({ "do": "wait" })
}
