//! A server under measurement.

use std::{
    ffi::OsStr,
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use tempfile::TempDir;

pub const ADMIN_TOKEN: &str = "benchmark";

/// It is killed when dropped.
pub struct Process {
    child: Child,
    pub address: String,
    _folder: TempDir,
}

/// Runs a benchmark on the second core, which leaves the first to the server.
pub fn on_the_load_core(benchmark: impl Future<Output = Result<()>>) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let pinned =
        Command::new("taskset").args(["-pc", "1", &std::process::id().to_string()]).output();
    anyhow::ensure!(pinned.is_ok_and(|p| p.status.success()), "this needs taskset and two cores");
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(benchmark)
}

impl Process {
    /// tenhertz on the first core, with a new database, no house bots and these `flags`.
    pub fn tenhertz(flags: &[&str]) -> Result<Self> {
        Self::tenhertz_on("0", flags)
    }

    pub fn tenhertz_on(cores: &str, flags: &[&str]) -> Result<Self> {
        let mut words = vec![env!("CARGO_BIN_EXE_tenhertz"), "--listen", "127.0.0.1:0"];
        words.extend(["--house-bots", "0", "--admin-token", ADMIN_TOKEN]);
        words.extend(["--max-connections-per-address", "16384"]);
        Self::start(cores, words.iter().chain(flags))
    }

    /// Runs a command on `cores`, and waits for it to say where it is listening.
    pub fn start(cores: &str, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self> {
        let folder = TempDir::new()?;
        let mut command = Command::new("taskset");
        command.env("RUST_LOG", "warn");
        command.args(["-c", cores]).args(words).current_dir(&folder).stdout(Stdio::piped());
        let mut process = Self { child: command.spawn()?, address: String::new(), _folder: folder };
        let mut line = String::new();
        BufReader::new(process.child.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
        let address = line.trim().strip_prefix("listening on http://");
        process.address = address.with_context(|| format!("{command:?} did not start"))?.into();
        Ok(process)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The time that its live threads have run for, in user code and in the kernel.
    pub fn cpu(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.id())).expect("it is running");
        let nanos = threads.flatten().filter_map(|thread| {
            let stat = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            stat.split(' ').next()?.parse::<u64>().ok()
        });
        Duration::from_nanos(nanos.sum())
    }

    /// Its resident memory, in KiB.
    pub fn memory(&self) -> f64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.id())).expect("it is running");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        line.and_then(|line| line.split_whitespace().next()?.parse().ok()).expect("it has memory")
    }

    pub fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.id())).expect("it is running").count()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
