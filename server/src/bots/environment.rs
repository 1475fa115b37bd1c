//! The environment that a bot's process starts with: ours, less what is not the bot's to know.

use tokio::process::Command;

/// The sign-in of whoever runs us, which must not compete with the one that we hand out.
const SIGN_IN: [&str; 5] =
    ["TENHERTZ_TOKEN", "TENHERTZ_NAME", "TENHERTZ_PASSWORD", "TENHERTZ_BOT", "TENHERTZ_CODE"];

/// An organiser who runs students' bots may have these set for a server. The last two are read by
/// the PostgreSQL driver.
const SERVER_SECRETS: [&str; 6] = [
    "TENHERTZ_ADMIN_TOKEN",
    "TENHERTZ_DATABASE",
    "TENHERTZ_JOIN_CODE",
    "TENHERTZ_SEED",
    "PGPASSWORD",
    "PGSSLKEY",
];

/// Into a pipe, Python holds back what it prints, and on Windows writes the local code page, in
/// which printing `→` is an exception. We read lines as they come, as UTF-8.
const PYTHON: [(&str, &str); 2] =
    [("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8:backslashreplace")];

/// A command for `program` in that environment.
pub(super) fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for name in SIGN_IN.into_iter().chain(SERVER_SECRETS) {
        command.env_remove(name);
    }
    command.envs(PYTHON).kill_on_drop(true);
    command
}
