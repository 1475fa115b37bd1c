//! A folder with the Python runtime and the Python starter, from which bots are handed in.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Process;

pub struct Authors(TempDir);

impl Authors {
    /// Makes the runtime, unless `database` has it. The starter is in the folder `starter`.
    pub fn new(database: Option<&Path>) -> Result<Self> {
        let this = Self(TempDir::new()?);
        match database {
            Some(database) => _ = fs::copy(database, this.path("tenhertz.db"))?,
            None => run(this.tenhertz().args(["runtimes", "install", "python"]))?,
        }
        run(this.tenhertz().args(["new", "starter"]))?;
        // It names a server, from which the runtime would be fetched.
        fs::remove_file(this.path("starter/tenhertz.env"))?;
        Ok(this)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn tenhertz(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tenhertz"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TENHERTZ_")) {
            command.env_remove(name);
        }
        command.current_dir(&self.0).stdout(Stdio::piped());
        command
    }

    /// A server that plays hosted matches on both cores.
    pub fn server(&self, flags: &[&str]) -> Result<Process> {
        let database = self.path("tenhertz.db").to_string_lossy().into_owned();
        Process::tenhertz_on(
            "0,1",
            &[&["--hosted-jobs", "2", "--database", &database], flags].concat(),
        )
    }

    /// Hands in the starter for the account `name`, and waits until it is accepted.
    pub fn submit(&self, server: &Process, name: &str) -> Result<()> {
        let mut submit = self.tenhertz();
        submit.args(["submit", "starter", "--game", "rogue"]).stderr(Stdio::piped());
        submit.env("TENHERTZ_URL", server.url("")).env("TENHERTZ_NAME", name);
        run(submit.env("TENHERTZ_PASSWORD", "correct horse"))
    }
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed. {said}");
    Ok(())
}
