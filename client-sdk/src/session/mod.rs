//! Playing on a server: where it is, who to sign in as, and what to join.

mod backoff;
mod env_file;
mod run;

use std::{
    env,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use serde_json::Value;
use tenhertz_shared::wire::{Hello, Join};

use crate::{Bot, Error, ServerUrl};

const ENV_FILE: &str = "tenhertz.env";

/// Plays `bot`, and prints the reason if it has to stop. Its settings come from the environment and
/// from `tenhertz.env` in the current folder, as [`Session::from_env_file`] says.
///
/// Make it the last line of `fn main() -> ExitCode`.
pub fn run(bot: impl Bot) -> ExitCode {
    match Session::from_env_file(ENV_FILE).and_then(|session| session.run(bot)) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(error @ Error::BadCredentials(_)) => to_stderr(&format!(
            "error: {error}. Check TENHERTZ_NAME, TENHERTZ_PASSWORD and TENHERTZ_CODE, \
             in {ENV_FILE} or the environment"
        )),
        Err(error) => to_stderr(&format!("error: {error}")),
    }
    ExitCode::FAILURE
}

/// The environment's value, or else the file's. An empty one counts as none.
fn variable(name: &str, file: &env_file::Variables) -> Option<String> {
    env::var(name).into_iter().chain(file.get(name).cloned()).find(|value| !value.is_empty())
}

/// A bot's stay on a server. It outlasts dropped connections, restarts and the end of each match.
///
/// ```no_run
/// use tenhertz_sdk::{Session, bots};
///
/// let bot = bots::make("rogue", "simple", 1).unwrap();
/// Session::new("example.org:29080").name("ada").password("a long one").matches(2).run(bot)?;
/// # Ok::<(), tenhertz_sdk::Error>(())
/// ```
#[must_use = "a session does nothing until it is run"]
pub struct Session {
    url: String,
    hello: Hello,
    guest_name: String,
    join: Join,
    /// The text of `TENHERTZ_OPTIONS`. It is read when the session runs, which can fail.
    options_text: Option<String>,
    matches: Option<u64>,
    log: Box<dyn FnMut(&str) + Send>,
}

impl Session {
    /// A guest of the server at `url`, which is anything that [`ServerUrl`] reads.
    pub fn new(url: impl Into<String>) -> Self {
        let mut hello = Hello::default();
        hello.delta = true;
        let log = Box::new(to_stderr);
        let (guest_name, join) = ("bot".into(), Join::default());
        Self { url: url.into(), hello, guest_name, join, options_text: None, matches: None, log }
    }

    /// Reads `TENHERTZ_URL`, `TENHERTZ_TOKEN`, `TENHERTZ_NAME`, `TENHERTZ_PASSWORD`,
    /// `TENHERTZ_BOT`, `TENHERTZ_CODE`, `TENHERTZ_ROOM` and `TENHERTZ_OPTIONS`, which is JSON. With
    /// none set, it is a guest of a local server.
    ///
    /// A bot that starts here runs unchanged under `tenhertz match` and `tenhertz agent`.
    pub fn from_env() -> Self {
        Self::from_env_or(&env_file::Variables::new())
    }

    /// Like [`from_env`](Self::from_env), but a variable that is unset or empty comes from the file
    /// at `path`, if there is one. The file has lines such as `TENHERTZ_NAME=ada`.
    pub fn from_env_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::from_env_or(&env_file::read(path.as_ref())?))
    }

    /// `TENHERTZ_URL`, if the environment or the `tenhertz.env` in `folder` sets it. It is for the
    /// `tenhertz` command, and may change in any release.
    #[doc(hidden)]
    pub fn named_url(folder: &Path) -> Result<Option<String>, Error> {
        Ok(variable("TENHERTZ_URL", &env_file::read(&folder.join(ENV_FILE))?))
    }

    fn from_env_or(file: &env_file::Variables) -> Self {
        let var = |name| variable(name, file);
        let url = var("TENHERTZ_URL").unwrap_or_else(|| ServerUrl::DEFAULT.into());
        let mut session = Self::new(url);
        session.hello.token = var("TENHERTZ_TOKEN");
        session.hello.name = var("TENHERTZ_NAME");
        session.hello.password = var("TENHERTZ_PASSWORD");
        session.hello.bot = var("TENHERTZ_BOT");
        session.hello.code = var("TENHERTZ_CODE");
        session.join.room = var("TENHERTZ_ROOM");
        session.options_text = var("TENHERTZ_OPTIONS");
        session
    }

    /// The server, in place of the one that it had.
    pub fn url(mut self, url: impl Into<String>) -> Self {
        self.url = url.into();
        self
    }

    /// What to be called if no name, password or token is given.
    pub fn guest_name(mut self, name: impl Into<String>) -> Self {
        self.guest_name = name.into();
        self
    }

    /// The account's name or, without a password, the guest's.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.hello.name = Some(name.into());
        self
    }

    /// The account's password. An unknown name registers with it.
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.hello.password = Some(password.into());
        self
    }

    /// A token from an earlier `welcome`. It is tried before the name and password.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.hello.token = Some(token.into());
        self
    }

    /// Which of the account's bots this is. Each has a seat and a rating of its own.
    pub fn bot(mut self, bot: impl Into<String>) -> Self {
        self.hello.bot = Some(bot.into());
        self
    }

    /// The server's join code, if it has one.
    pub fn code(mut self, code: impl Into<String>) -> Self {
        self.hello.code = Some(code.into());
        self
    }

    /// A named room to meet friends in.
    pub fn room(mut self, room: impl Into<String>) -> Self {
        self.join.room = Some(room.into());
        self
    }

    /// The game's options, as a JSON object.
    pub fn options(mut self, options: Value) -> Self {
        self.join.options = options;
        self.options_text = None;
        self
    }

    /// Seats a bundled bot as an opponent. Call it once for each.
    pub fn opponent(mut self, name: impl Into<String>) -> Self {
        self.join.opponents.push(name.into());
        self
    }

    /// Stops after this many matches or rounds, instead of playing on for ever.
    pub fn matches(mut self, count: u64) -> Self {
        self.matches = Some(count);
        self
    }

    /// Where the lines go that tell of sign-ins, results and reconnections, instead of to
    /// standard error.
    pub fn log(mut self, log: impl FnMut(&str) + Send + 'static) -> Self {
        self.log = Box::new(log);
        self
    }

    /// Where it would sign in, and as whom. It is for the `tenhertz` command, and may change in any
    /// release.
    #[doc(hidden)]
    pub fn url_and_hello(&self) -> (&str, &Hello) {
        (&self.url, &self.hello)
    }

    /// The options that it would join with. It is for the `tenhertz` command, and may change in any
    /// release.
    #[doc(hidden)]
    pub fn game_options(&self) -> Result<Value, Error> {
        self.options_text.as_deref().map_or_else(|| Ok(self.join.options.clone()), parse_options)
    }

    /// Plays `bot`, blocking this thread. Async programs use [`play`](Self::play).
    pub fn run(self, bot: impl Bot) -> Result<(), Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(Error::System)?.block_on(self.play(bot))
    }

    /// Plays `bot` on the current tokio runtime.
    ///
    /// A server that cannot be reached at first is an error, since the address may be wrong. One
    /// that has answered before is dialled again for as long as it takes.
    pub async fn play(mut self, bot: impl Bot) -> Result<(), Error> {
        self.join.options = self.game_options()?;
        run::Run::new(self, bot)?.play().await
    }
}

fn parse_options(text: &str) -> Result<Value, Error> {
    let wanted = r#"TENHERTZ_OPTIONS must be a JSON object, such as {"rules":"shrines"}"#;
    serde_json::from_str(text).map(Value::Object).map_err(|_| Error::BadSettings(wanted.into()))
}

fn to_stderr(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
