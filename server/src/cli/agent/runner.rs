//! Runs the bot's command when the page asks, one copy at a time, and never leaves it behind.

use std::{env, io, pin::pin, process::ExitStatus, sync::Arc};

use serde_json::json;
use tokio::sync::watch;

use super::journal::{Journal, Topic};
use crate::bots::process::{Process, Stream};

/// The author's sign-in, which is the bot's to use, and whether each part is secret.
const SIGN_IN: [(&str, bool); 5] = [
    ("TENHERTZ_NAME", false),
    ("TENHERTZ_BOT", false),
    ("TENHERTZ_PASSWORD", true),
    ("TENHERTZ_TOKEN", true),
    ("TENHERTZ_CODE", true),
];

/// Holds whether the bot has ever been asked for. Each change is a request to start it again.
pub(super) struct StartRequests(watch::Sender<bool>);

impl StartRequests {
    pub fn start_once(&self) {
        self.0.send_if_modified(|asked| !std::mem::replace(asked, true));
    }

    pub fn restart(&self) {
        self.0.send_replace(true);
    }
}

pub(super) struct Runner {
    command: Vec<String>,
    env: Vec<(&'static str, String)>,
    journal: Arc<Journal>,
    starts: watch::Receiver<bool>,
    bot: Option<Process>,
}

impl Runner {
    /// `url` is the bot's `TENHERTZ_URL`.
    pub fn new(command: Vec<String>, url: String, journal: Arc<Journal>) -> (Self, StartRequests) {
        let mut env = vec![("TENHERTZ_URL", url)];
        for (name, is_secret) in SIGN_IN {
            let Ok(value) = env::var(name) else { continue };
            if is_secret {
                journal.hide(&value);
            }
            env.push((name, value));
        }
        let (sender, starts) = watch::channel(false);
        let runner = Self { command, env, journal, starts, bot: None };
        runner.report(false, "not started");
        (runner, StartRequests(sender))
    }

    pub async fn run_until(mut self, stop: impl Future<Output = ()>) {
        let mut stop = pin!(stop);
        loop {
            tokio::select! {
                () = &mut stop => return self.stop().await,
                Ok(()) = self.starts.changed() => {
                    self.stop().await;
                    self.start();
                }
                Some(status) = async { Some(self.bot.as_mut()?.wait().await) } => {
                    self.bot = None;
                    self.report_exit(status);
                }
            }
        }
    }

    async fn stop(&mut self) {
        if let Some(mut bot) = self.bot.take() {
            bot.stop().await;
        }
    }

    fn start(&mut self) {
        let journal = self.journal.clone();
        let on_line = move |stream, text: String| {
            let stream = if stream == Stream::Stdout { "stdout" } else { "stderr" };
            journal
                .write(Topic::Output, json!({ "type": "output", "stream": stream, "text": text }));
        };
        let env: Vec<_> = self.env.iter().map(|(name, value)| (*name, value.as_str())).collect();
        // Only the program is named, since its arguments may hold a password.
        let program = &self.command[0];
        match Process::spawn(&self.command, &env, on_line) {
            Ok(bot) => {
                self.bot = Some(bot);
                self.remark(&format!("started {program}"));
                self.report(true, "running");
            }
            Err(error) => {
                self.remark(&format!("cannot run {program}: {error}"));
                self.report(false, "cannot start");
            }
        }
    }

    fn report_exit(&self, status: io::Result<ExitStatus>) {
        let cause = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.remark(&format!("the bot has stopped ({cause})"));
        self.report(false, &format!("stopped ({cause})"));
    }

    fn report(&self, running: bool, text: &str) {
        let news = json!({ "type": "process", "running": running, "text": text });
        self.journal.write(Topic::Process, news);
    }

    /// Adds a line of our own to the bot's output.
    fn remark(&self, text: &str) {
        let line = json!({ "type": "output", "stream": "agent", "text": text });
        self.journal.write(Topic::Output, line);
    }
}
