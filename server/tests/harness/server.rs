//! The `tenhertz` binary, as a server.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
};

use tempfile::TempDir;

use super::{Client, Reply, eventually, request};

pub const ADMIN_TOKEN: &str = "the-admins-token";

/// Flags that a test's server has unless it gives them itself.
const DEFAULTS: [(&str, &str); 4] = [
    ("--listen", "127.0.0.1:0"),
    ("--house-bots", "0"),
    ("--admin-token", ADMIN_TOKEN),
    ("--max-load", "100"),
];

/// The binary, with none of the settings that the caller's environment may hold.
pub fn tenhertz() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tenhertz"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TENHERTZ_")) {
        command.env_remove(name);
    }
    command
}

/// Runs `tenhertz admin` with these words. Returns what it printed, or else its error.
pub fn admin(server: &Server, words: &str) -> Result<String, String> {
    let mut command = tenhertz();
    command.args(["admin", "--url", &server.url(""), "--admin-token", ADMIN_TOKEN]);
    let output = command.args(shell_words::split(words).unwrap()).current_dir(server.folder());
    let output = output.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// A server in a folder of its own. It is killed when dropped.
pub struct Server {
    pub address: SocketAddr,
    child: Child,
    command: Command,
    folder: TempDir,
}

impl Server {
    /// Starts `tenhertz serve` with these flags, on a free port and without house bots.
    pub fn start(flags: &[&str]) -> Self {
        Self::start_with(tenhertz(), flags)
    }

    /// The same, for a `command` that has an environment or a wrapper of its own.
    pub fn start_with(mut command: Command, flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        command.current_dir(&folder).args(flags);
        for (flag, value) in DEFAULTS.into_iter().filter(|(flag, _)| !flags.contains(flag)) {
            command.args([flag, value]);
        }
        Self::start_as_it_is(command, folder)
    }

    /// Runs `command` with no flags added. Its log goes into `folder`.
    pub fn start_as_it_is(mut command: Command, folder: TempDir) -> Self {
        let (child, address) = launch(&mut command, folder.path());
        Self { address, child, command, folder }
    }

    /// Kills it as `kill -9` does, and starts it again on the same database and a new port.
    pub fn restart(&mut self) {
        self.kill();
        (self.child, self.address) = launch(&mut self.command, self.folder.path());
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        eventually("the server to exit", || self.child.try_wait().unwrap())
    }

    /// Its working directory, which holds `tenhertz.db`.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// All that it has written to standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder().join("log")).unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn get(&self, path: &str) -> Reply {
        request("GET", &self.url(path), &[], &[])
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        request("POST", &self.url(path), &[], body.as_ref())
    }

    /// Calls `/api/admin/{action}` with the admin's token.
    pub fn as_admin(&self, method: &str, action: &str, body: &str) -> Reply {
        let headers = [("authorization", &*format!("Bearer {ADMIN_TOKEN}"))];
        request(method, &self.url(&format!("/api/admin/{action}")), &headers, body.as_bytes())
    }

    /// The value of one series at `/metrics`, such as `tenhertz_rooms`, or 0 if it has none yet.
    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").text();
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    /// A player's socket, before `hello`.
    pub fn connect(&self) -> Client {
        Client::connect(self.address, "/api/client")
    }

    pub fn guest(&self, name: &str) -> Client {
        self.connect().hello(serde_json::json!({ "name": name }))
    }

    /// Signs in to an account, registering it the first time.
    pub fn account(&self, name: &str) -> Client {
        self.connect().hello(serde_json::json!({ "name": name, "password": "correct horse" }))
    }

    /// The admin's socket at `/api/browser`. `more` is added to the query, as in `&room=r1`.
    pub fn watch(&self, more: &str) -> Client {
        Client::connect(self.address, &format!("/api/browser?token={ADMIN_TOKEN}{more}"))
    }
}

fn launch(command: &mut Command, folder: &Path) -> (Child, SocketAddr) {
    let log = File::options().create(true).append(true).open(folder.join("log")).unwrap();
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    match line.trim().strip_prefix("listening on http://") {
        Some(address) => (child, address.parse().unwrap()),
        None => {
            let (status, log) = (child.wait(), fs::read_to_string(folder.join("log")).unwrap());
            panic!("the server did not start ({status:?}): {line}{log}")
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}
