//! A bot's own process, for `match` and `agent`: started, read from, and ended with everything
//! that it started in turn.

use std::{
    io,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

#[cfg(unix)]
use rustix::{
    io::Errno,
    process::{Pid, Signal, kill_process, kill_process_group},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::{Child, Command},
    task::JoinSet,
    time::timeout,
};

use super::environment;

/// Output is cut into lines of at most this many bytes, so one without an end holds no memory.
const LINE_BYTES_MAX: u64 = 2000;
/// How long to wait for the last output, from a pipe that an escaped process may still hold open.
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a process has to exit after each signal that it can catch.
#[cfg(unix)]
const SIGNAL_TIMEOUT: Duration = Duration::from_secs(2);

/// Which stream a line came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// A running command. Dropping it kills its whole process group.
pub(crate) struct Process {
    child: Child,
    /// The group that it leads, until that has been killed.
    group: Option<u32>,
    readers: JoinSet<()>,
    watchdog: Option<Child>,
}

impl Process {
    /// Starts `argv` in a process group of its own, with `env` added and no input. Each line that
    /// it prints goes to `on_line`, as it is: the caller must show it as text.
    pub(crate) fn spawn(
        argv: &[String],
        env: &[(&str, &str)],
        on_line: impl Fn(Stream, String) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let mut command = command(argv, env)?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn()?;

        let (on_line, mut readers) = (Arc::new(on_line), JoinSet::new());
        if let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) {
            readers.spawn(read_lines(stdout, Stream::Stdout, Arc::clone(&on_line)));
            readers.spawn(read_lines(stderr, Stream::Stderr, on_line));
        }
        let group = child.id();
        Self::watched(child, group, readers)
    }

    /// Starts `argv` on our terminal, so that a debugger in it can prompt. That takes staying in
    /// our process group, so only the process itself can be killed. All its output goes to
    /// standard error.
    pub(crate) fn spawn_on_terminal(argv: &[String], env: &[(&str, &str)]) -> io::Result<Self> {
        let child = command(argv, env)?.stdout(io::stderr()).spawn()?;
        Self::watched(child, None, JoinSet::new())
    }

    /// Waits for it to exit, ends what it left running, and delivers the rest of its output.
    /// Safe to cancel and to call again.
    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        self.kill_group();
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill().await;
        }
        if timeout(OUTPUT_TIMEOUT, self.read_to_end()).await.is_err() {
            self.readers.abort_all();
        }
        status
    }

    /// Ends it and its group, and waits until it has gone. It first gets the chance to save its
    /// work. SIGINT comes before SIGTERM, since only that makes Python flush its files.
    pub(crate) async fn stop(&mut self) {
        #[cfg(unix)]
        for signal in [Signal::INT, Signal::TERM] {
            self.signal(signal);
            // A wrapper, such as a shell, may exit before the bot that shares its output does.
            let gone = async {
                let _ = self.child.wait().await;
                self.read_to_end().await;
            };
            if timeout(SIGNAL_TIMEOUT, gone).await.is_ok() {
                break;
            }
        }
        self.kill_group();
        let _ = self.child.start_kill();
        let _ = self.wait().await;
    }

    fn watched(child: Child, group: Option<u32>, readers: JoinSet<()>) -> io::Result<Self> {
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut process = Self { child, group, readers, watchdog: None };
        #[cfg(unix)]
        if let Some(id) = process.child.id().map(i64::from) {
            process.watchdog = super::watchdog::start(if group.is_some() { -id } else { id })?;
        }
        Ok(process)
    }

    async fn read_to_end(&mut self) {
        while self.readers.join_next().await.is_some() {}
    }

    /// Signals its group or, if it has none, the process alone.
    #[cfg(unix)]
    fn signal(&self, signal: Signal) {
        let pid = |id: Option<u32>| Pid::from_raw(id?.cast_signed());
        let _ = match (pid(self.group), pid(self.child.id())) {
            (Some(group), _) => kill_process_group(group, signal),
            (None, Some(process)) => kill_process(process, signal),
            (None, None) => Ok(()),
        };
    }

    /// Kills once only, since the number of an empty group may be given to another.
    fn kill_group(&mut self) {
        #[cfg(unix)]
        self.signal(Signal::KILL);
        self.group = None;
    }
}

/// Whether a process could not be started for want of files, processes or memory. That is no
/// fault of its command.
pub(super) fn is_shortage(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE)) {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::OutOfMemory | io::ErrorKind::WouldBlock)
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
    }
}

fn command(argv: &[String], env: &[(&str, &str)]) -> io::Result<Command> {
    let (program, args) = argv.split_first().ok_or_else(|| io::Error::other("an empty command"))?;
    let mut command = environment::command(program);
    command.args(args).envs(env.iter().copied());
    Ok(command)
}

async fn read_lines(
    pipe: impl AsyncRead + Unpin,
    stream: Stream,
    on_line: Arc<impl Fn(Stream, String)>,
) {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    while let Ok(1..) = (&mut pipe).take(LINE_BYTES_MAX).read_until(b'\n', &mut line).await {
        on_line(stream, String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).into());
        line.clear();
    }
}
