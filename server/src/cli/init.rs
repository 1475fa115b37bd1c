//! `tenhertz init`: writes the folder that an organiser runs a server in.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::new_files::{NewFile, write_all};
use crate::{base::random_bytes, config::DEFAULT_FILE, games::worlds};

const SETTINGS: &str = include_str!("../../../resources/init/tenhertz.toml");
const UNIT: &str = include_str!("../../../resources/init/tenhertz.service");

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write in; no file is ever overwritten
    dir: PathBuf,
}

pub(super) fn run(Args { dir }: Args) -> anyhow::Result<()> {
    let settings = SETTINGS.replace("{{token}}", &hex::encode(random_bytes::<16>()));
    let unit = unit(&std::path::absolute(&dir)?, &std::env::current_exe()?);
    let mut files = vec![
        NewFile { is_secret: true, ..NewFile::new(dir.join(DEFAULT_FILE), settings) },
        NewFile::new(dir.join("tenhertz.service"), unit),
    ];
    files.extend(
        worlds::built_in().map(|(name, text)| NewFile::new(dir.join("world").join(name), text)),
    );
    write_all(&files)?;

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
