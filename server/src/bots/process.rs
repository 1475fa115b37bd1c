//! A bot's own process, for `match` and `agent`: started, read from, and ended with everything
//! that it started in turn.

use std::{
    io,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::{Child, Command},
    task::JoinSet,
};

/// Output is cut into lines of at most this many bytes, so one without an end holds no memory.
const LINE_BYTES_MAX: u64 = 2000;
/// How long to wait for the last output, from a pipe that an escaped process may still hold open.
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);
/// The sign-in of whoever runs us, which must not compete with the one that we hand out.
const INHERITED_SIGN_IN: [&str; 5] =
    ["TENHERTZ_TOKEN", "TENHERTZ_NAME", "TENHERTZ_PASSWORD", "TENHERTZ_BOT", "TENHERTZ_CODE"];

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
        Ok(Self { group: child.id(), child, readers })
    }

    /// Starts `argv` on our terminal, so that a debugger in it can prompt. That takes staying in
    /// our process group, so only the process itself can be killed. All its output goes to
    /// standard error.
    pub(crate) fn spawn_on_terminal(argv: &[String], env: &[(&str, &str)]) -> io::Result<Self> {
        let child = command(argv, env)?.stdout(io::stderr()).spawn()?;
        Ok(Self { child, group: None, readers: JoinSet::new() })
    }

    /// Waits for it to exit, ends what it left running, and delivers the rest of its output.
    /// Safe to cancel and to call again.
    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        self.kill_group();
        let drain = async { while self.readers.join_next().await.is_some() {} };
        if tokio::time::timeout(OUTPUT_TIMEOUT, drain).await.is_err() {
            self.readers.abort_all();
        }
        status
    }

    /// Kills it and its group, and waits until it has gone.
    pub(crate) async fn stop(&mut self) {
        self.kill_group();
        let _ = self.child.start_kill();
        let _ = self.wait().await;
    }

    /// Kills once only, since the number of an empty group may be given to another.
    fn kill_group(&mut self) {
        let Some(group) = self.group.take() else { return };
        #[cfg(unix)]
        if let Some(group) = rustix::process::Pid::from_raw(group.cast_signed()) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        #[cfg(not(unix))]
        let _ = group;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
    }
}

fn command(argv: &[String], env: &[(&str, &str)]) -> io::Result<Command> {
    let (program, args) = argv.split_first().ok_or_else(|| io::Error::other("an empty command"))?;
    let mut command = Command::new(program);
    for name in INHERITED_SIGN_IN {
        command.env_remove(name);
    }
    // Python holds back what it prints to a pipe, and a killed bot would take that with it.
    command.env("PYTHONUNBUFFERED", "1");
    command.args(args).envs(env.iter().copied()).kill_on_drop(true);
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
