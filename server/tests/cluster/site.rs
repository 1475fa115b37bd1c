//! Three servers on a new PostgreSQL database, behind round-robin nginx.

use std::{
    fs,
    net::{SocketAddr, TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    sync::{RwLock, RwLockReadGuard, RwLockWriteGuard},
};

use serde_json::Value;
use tempfile::TempDir;

pub use crate::harness::postgres::{psql, setting};
use crate::harness::{Client, Reply, Server, eventually, postgres::new_database, request};

/// A test that stops PostgreSQL must have it to itself.
static POSTGRES: RwLock<()> = RwLock::new(());

pub fn share_postgres() -> RwLockReadGuard<'static, ()> {
    POSTGRES.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// PostgreSQL, for one test alone. It is running again when this is dropped.
pub struct Postgres {
    stopped: bool,
    _alone: RwLockWriteGuard<'static, ()>,
}

impl Postgres {
    pub fn take() -> Self {
        Self { stopped: false, _alone: POSTGRES.write().unwrap_or_else(|p| p.into_inner()) }
    }

    pub fn set_running(&mut self, running: bool) {
        if std::mem::replace(&mut self.stopped, !running) == running {
            let order = if running { "start" } else { "stop" };
            assert!(Command::new(setting("POSTGRES_CTL")).arg(order).status().unwrap().success());
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.set_running(true);
    }
}

pub struct Site {
    pub pods: [Server; 3],
    pub front: SocketAddr,
    pub database: String,
    flags: Vec<String>,
    nginx: Child,
    _folder: TempDir,
}

impl Site {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_via(flags, str::to_owned)
    }

    /// `route` turns the database's URL into the one that the pods use.
    pub fn start_via(flags: &[&str], route: impl FnOnce(&str) -> String) -> Self {
        let database = new_database();

        // They start together, on a database that none of them has migrated yet.
        let routed = route(&database);
        let flags = [&["--database", &routed, "--trusted-proxies", "1"], flags].concat();
        let pods = std::thread::scope(|scope| {
            [(); 3].map(|()| scope.spawn(|| Server::start(&flags))).map(|pod| pod.join().unwrap())
        });
        let flags = flags.into_iter().map(String::from).collect();
        let folder = TempDir::new().unwrap();
        let (nginx, front) = start_nginx(&folder, &pods);
        Self { pods, front, database, flags, nginx, _folder: folder }
    }

    /// Starts a new server at the address of one that has exited.
    pub fn replace(&mut self, index: usize) {
        let address = self.pods[index].address.to_string();
        let flags = self.flags.iter().map(String::as_str).chain(["--listen", &address]);
        self.pods[index] = Server::start(&flags.collect::<Vec<_>>());
    }

    /// The first column of a query's rows.
    pub fn query(&self, sql: &str) -> Vec<String> {
        psql(&self.database, sql)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.front)
    }

    /// Signs in through nginx.
    pub fn hello(&self, fields: Value) -> Client {
        Client::connect(self.front, "/api/client").hello(fields)
    }

    pub fn get(&self, path: &str) -> Reply {
        request("GET", &format!("{}{path}", self.url()), &[], &[])
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.nginx.kill();
        let _ = self.nginx.wait();
    }
}

/// Calls an admin route on one pod: with GET if `body` is null.
pub fn admin(pod: &Server, action: &str, body: Value) -> Value {
    let (method, body) =
        if body.is_null() { ("GET", "".into()) } else { ("POST", body.to_string()) };
    let reply = pod.as_admin(method, action, &body);
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply.json()
}

fn start_nginx(folder: &TempDir, pods: &[Server]) -> (Child, SocketAddr) {
    let front = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let servers: String =
        pods.iter().map(|p| format!("server {} max_fails=0;", p.address)).collect();
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {temporary}
            upstream pods {{ {servers} }}
            server {{
                listen {front};
                location / {{
                    proxy_pass http://pods;
                    proxy_http_version 1.1;
                    proxy_set_header Upgrade $http_upgrade;
                    proxy_set_header Connection upgrade;
                    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                }}
            }}
        }}"
    );
    fs::write(folder.path().join("nginx.conf"), config).unwrap();
    let mut nginx = Command::new("nginx");
    nginx.arg("-p").arg(folder.path()).args(["-c", "nginx.conf", "-e", "error.log"]);
    let mut nginx = nginx.stdin(Stdio::null()).spawn().expect("nginx is on the PATH");
    eventually("nginx to listen", || {
        assert_eq!(nginx.try_wait().unwrap(), None, "nginx has exited");
        TcpStream::connect(front).ok()
    });
    (nginx, front)
}
