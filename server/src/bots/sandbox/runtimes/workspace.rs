//! The temporary folder in which a recipe runs its tools.

use std::{
    ffi::OsStr,
    fs,
    io::ErrorKind,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, bail};
use rust_embed::Embed;
use tempfile::TempDir;

/// The lines that are shown from the end of a failed tool's output.
const LINES_SHOWN: usize = 12;

/// It starts with the WIT world in `bot.wit`, and is deleted when dropped.
pub(super) struct Workspace<'a> {
    folder: TempDir,
    progress: &'a dyn Fn(&str),
}

impl<'a> Workspace<'a> {
    pub fn new(progress: &'a dyn Fn(&str)) -> anyhow::Result<Self> {
        let folder = TempDir::with_prefix("tenhertz-").context("cannot make a temporary folder")?;
        let workspace = Self { folder, progress };
        #[cfg(feature = "hosting")]
        workspace.write("bot.wit", tenhertz_sandbox::WIT.as_bytes())?;
        Ok(workspace)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> anyhow::Result<Vec<u8>> {
        let path = self.path(name);
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> anyhow::Result<()> {
        let path = self.path(name);
        let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folders.and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Writes the embedded `Files` beneath `folder`.
    pub fn unpack<Files: Embed>(&self, folder: &str) -> anyhow::Result<()> {
        for name in Files::iter().filter(|name| !name.contains("__pycache__")) {
            let file = Files::get(&name).expect("it is listed");
            self.write(&format!("{folder}/{name}"), &file.data)?;
        }
        Ok(())
    }

    /// A command that will run in the folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    /// Runs one `step`, such as "fetching the compiler". If the program is missing or fails, the
    /// error gives the `advice`, and then the end of the program's output.
    pub fn run(&self, step: &str, command: &mut Command, advice: &str) -> anyhow::Result<()> {
        (self.progress)(step);
        let program = command.get_program().to_string_lossy().into_owned();
        let output = match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("{program} was not found. {advice}")
            }
            output => output.with_context(|| format!("cannot run {program}"))?,
        };
        if output.status.success() {
            return Ok(());
        }
        let text = [output.stdout, output.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n  ");
        bail!("{step} failed. {advice}\nIt ended with {}, and said:\n  {last}", output.status)
    }
}
