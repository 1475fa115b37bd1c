//! The PostgreSQL that a suite has started.

use std::{
    env,
    process::{self, Command},
    sync::atomic::{AtomicUsize, Ordering},
};

pub fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run this test's suite"))
}

/// The rows of the answer, with `|` between their columns.
pub fn psql(url: &str, sql: &str) -> Vec<String> {
    let output = Command::new("psql").args(["-XAtc", sql, url]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

/// The URL of a new, empty database.
pub fn new_database() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let name = format!("test_{}_{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    let server = setting("POSTGRES_URL");
    psql(&server, &format!("CREATE DATABASE {name}"));
    format!("{}/{name}", server.rsplit_once('/').unwrap().0)
}
