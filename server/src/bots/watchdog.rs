//! Ends a bot whose runner has been killed, and so could not.

use std::{io, process::Stdio};

use tokio::process::Child;

use super::environment;

/// Only we hold the other end of its input, so `read` returns when we are gone, however we went.
/// It then sends the signals that `Process::stop` would.
const SCRIPT: &str = r#"read -r _
for signal in INT TERM KILL; do kill -s $signal -- "$1" || exit; sleep 2; done"#;

/// Starts a shell that watches over `target`: a process's id, or its group's with a minus sign.
/// Dropping it ends the watch. There is none on a system without a shell.
pub(super) fn start(target: i64) -> io::Result<Option<Child>> {
    let mut command = environment::command("/bin/sh");
    command.args(["-c", SCRIPT, "tenhertz-watchdog", &target.to_string()]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    // It must outlive a signal to our whole group.
    match command.process_group(0).spawn() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        started => started.map(Some),
    }
}
