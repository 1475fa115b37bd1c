//! A server that has the runtimes, and a folder for its authors.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    harness::{Reply, Server, eventually, request, tenhertz},
    support::runtimes_database,
};

pub const PASSWORD: &str = "correct horse";
const DATABASE: &str = "server.db";

pub struct Site {
    pub server: Server,
    pub home: TempDir,
}

impl Site {
    pub fn start(jobs: &str) -> Self {
        let home = TempDir::new().unwrap();
        let database = home.path().join(DATABASE);
        fs::copy(runtimes_database(), &database).unwrap();
        Self { server: Self::serve(database.to_str().unwrap(), jobs), home }
    }

    pub fn serve(database: &str, jobs: &str) -> Server {
        Server::start(&["--database", database, "--hosted-jobs", jobs, "--round", "5s"])
    }

    pub fn database(&self) -> PathBuf {
        self.home.path().join(DATABASE)
    }

    /// Stops the server, and starts one that plays this many matches at once.
    pub fn restart_with(&mut self, jobs: &str) {
        // Unlike killing it, this gives its match back to the queue.
        #[cfg(unix)]
        {
            self.server.signal(rustix::process::Signal::INT);
            assert!(self.server.wait_for_exit().success());
        }
        self.server.kill();
        self.server = Self::serve(self.database().to_str().unwrap(), jobs);
    }

    /// A starter whose `tenhertz.env` is filled in, and which is otherwise unchanged.
    pub fn starter(&self, name: &str, language: &str, game: &str) -> PathBuf {
        let folder = self.home.path().join(format!("{name}-{game}"));
        let mut new = tenhertz();
        new.args(["new", "--lang", language]).arg(&folder).args(["--game", game]);
        succeed(new.args(["--url", &self.server.url("")]));
        let file = folder.join("tenhertz.env");
        let settings =
            fs::read_to_string(&file).unwrap().replace("_NAME=", &format!("_NAME={name}"));
        fs::write(file, settings.replace("_PASSWORD=", &format!("_PASSWORD={PASSWORD}"))).unwrap();
        folder
    }

    pub fn token(&self, name: &str) -> String {
        let body = json!({ "name": name, "password": PASSWORD }).to_string();
        self.server.post("/api/tokens", body).json()["token"].as_str().unwrap().into()
    }

    pub fn call(&self, token: &str, method: &str, path: &str, body: &[u8]) -> Reply {
        let headers = [("authorization", &*format!("Bearer {token}"))];
        request(method, &self.server.url(path), &headers, body)
    }

    pub fn get(&self, token: &str, path: &str) -> Value {
        let reply = self.call(token, "GET", path, &[]);
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
        reply.json()
    }

    /// The cookie of a browser that has signed in at `/me`.
    pub fn cookie(&self, name: &str) -> String {
        let reply =
            self.server.post("/me", format!("action=sign_in&login={name}&password={PASSWORD}"));
        reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
    }

    pub fn page(&self, cookie: &str, path: &str) -> Reply {
        request("GET", &self.server.url(path), &[("cookie", cookie)], &[])
    }

    /// The JSON of a match, once it has been played.
    pub fn played(&self, id: &str) -> Value {
        let path = format!("/api/matches/{id}");
        eventually(&path, || Some(self.server.get(&path)).filter(|it| it.status == 200)).json()
    }

    /// Those of a stage, once it has finished.
    pub fn standings(&self, stage: &str) -> Vec<Value> {
        let path = format!("/api/stages/{stage}");
        let finished =
            || Some(self.server.get(&path).json()).filter(|it| it["state"] == "finished");
        eventually(&path, finished)["standings"].as_array().unwrap().clone()
    }

    pub fn hosted_entry(&self, game: &str, name: &str) -> Option<Value> {
        let board = self.server.get(&format!("/api/leaderboard?game={game}&ladder=hosted")).json();
        board["entries"].as_array().unwrap().iter().find(|entry| entry["name"] == name).cloned()
    }
}

pub fn submit(path: &Path) -> Command {
    let mut command = tenhertz();
    command.arg("submit").arg(path);
    command
}

/// Whether it succeeded, and all that it printed.
pub fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn succeed(command: &mut Command) -> String {
    let (succeeded, printed) = run(command);
    assert!(succeeded, "{printed}");
    printed
}
