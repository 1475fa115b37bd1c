//! `tenhertz init`: writes the folder that an organiser runs a server in.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

use crate::{base::random_bytes, config::DEFAULT_FILE, games::worlds};

const SETTINGS: &str = include_str!("../../../resources/init/tenhertz.toml");
const UNIT: &str = include_str!("../../../resources/init/tenhertz.service");

/// Unix permissions.
const OWNER_ONLY: u32 = 0o600;
const ORDINARY: u32 = 0o666;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write in; no file is ever overwritten
    dir: PathBuf,
}

pub(super) fn run(Args { dir }: Args) -> anyhow::Result<()> {
    let settings = SETTINGS.replace("{{token}}", &hex::encode(random_bytes::<16>()));
    let unit = unit(&std::path::absolute(&dir)?, &std::env::current_exe()?);
    let mut files = vec![
        (dir.join(DEFAULT_FILE), &*settings, OWNER_ONLY),
        (dir.join("tenhertz.service"), &*unit, ORDINARY),
    ];
    files.extend(
        worlds::built_in().map(|(name, text)| (dir.join("world").join(name), text, ORDINARY)),
    );
    if let Some((path, ..)) = files.iter().find(|(path, ..)| path.symlink_metadata().is_ok()) {
        bail!("{} exists already, so nothing was written; name another folder", path.display());
    }
    for (path, text, mode) in files {
        create(&path, text, mode).with_context(|| format!("cannot write {}", path.display()))?;
    }

    // The files are written, so a closed pipe is no failure.
    let _ = writeln!(
        io::stdout(),
        "Wrote the settings ({DEFAULT_FILE}), rogue's world (world/) and a systemd unit. Next:\n\n    \
         cd {}\n    \
         tenhertz\n    \
         tenhertz admin roster students.csv -o logins.csv   # in a second terminal\n\n\
         Other computers will be able to connect on port 29080, and only the roster's teams can play.\n\
         To change either, edit {DEFAULT_FILE}.",
        shell_words::quote(&dir.to_string_lossy()),
    );
    Ok(())
}

/// In a unit, `%` starts a specifier. Only a command's words take quotes and backslashes.
fn unit(folder: &Path, program: &Path) -> String {
    let literal = |path: &Path| path.to_string_lossy().replace('%', "%%").replace('\n', " ");
    let program = literal(program).replace('\\', r"\\").replace('"', "\\\"");
    UNIT.replace("{{program}}", &program).replace("{{folder}}", &literal(folder))
}

fn create(path: &Path, text: &str, _mode: u32) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, _mode);
    options.write(true).create_new(true).open(path)?.write_all(text.as_bytes())
}
