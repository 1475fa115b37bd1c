//! The runner's handle on a sandbox process.

use std::{
    collections::{HashMap, HashSet},
    env, io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::Mutex,
};

use super::{
    Settings,
    wire::{Reply, Request},
};
use crate::{bots::Stopwatch, protocol::encode};

/// Compiled files are never dropped one by one. Past this many, the next match gets a new process.
const COMPILED_MAX: usize = 32;
const REFUSALS_KEPT: usize = 256;
/// A backstop, for a machine so busy that the process hardly runs.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// Room for the most output that can be kept, with every byte escaped.
const REPLY_BYTES_MAX: u64 = 128 << 20;

/// One sandbox process, which is started when it is first needed and again after it has ended. It
/// keeps compiled runtimes from match to match. It serves one match at a time, and its pipes belong
/// to the tokio runtime that started it.
#[derive(Clone, Default)]
pub(crate) struct Sandbox(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    settings: Settings,
    process: Option<Process>,
    /// By hash, so that a file which passed a limit is not waited for in every game.
    refusals: HashMap<String, String>,
    guests_started: u64,
}

/// Dropping it kills it.
struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    compiled: HashSet<String>,
    guests: usize,
}

impl Sandbox {
    pub fn new(settings: Settings) -> Self {
        Self(Arc::new(Mutex::new(State { settings, ..State::default() })))
    }

    /// Ends the process, and waits until it has gone.
    pub async fn shut_down(&self) {
        if let Some(mut process) = self.0.lock().await.process.take() {
            let _ = process.child.kill().await;
        }
    }

    /// Between matches, gives up a process that has died, grown large, or still holds the guests of
    /// a match that was cut short.
    pub(super) async fn drop_if_stale(&self) {
        self.0.lock().await.process.take_if(|process| {
            let is_alive = matches!(process.child.try_wait(), Ok(None));
            !is_alive || process.guests > 0 || process.compiled.len() > COMPILED_MAX
        });
    }

    /// Makes sure that the process has compiled `wasm`. The inner error is for the bot's author.
    /// It may end the process, so call it before any guest of the match starts.
    pub(super) async fn compile(
        &self,
        hash: &str,
        wasm: &[u8],
        is_runtime: bool,
    ) -> anyhow::Result<Result<(), String>> {
        let state = &mut *self.0.lock().await;
        if let Some(cause) = state.refusals.get(hash) {
            return Ok(Err(cause.clone()));
        }
        let process = match &mut state.process {
            Some(process) => process,
            none => none.insert(Process::start(&state.settings).context("it cannot be started")?),
        };
        if process.compiled.contains(hash) {
            return Ok(Ok(()));
        }
        let request = Request::Compile { hash: hash.into(), bytes: wasm.len(), is_runtime };
        match state.call(&request, &[wasm], &mut { COMPILE_TIMEOUT }).await? {
            Reply::Refused { cause, .. } if is_runtime => bail!("its runtime is unusable: {cause}"),
            Reply::Refused { cause, .. } => {
                if state.refusals.len() == REFUSALS_KEPT {
                    state.refusals.clear();
                }
                state.refusals.insert(hash.into(), cause.clone());
                Ok(Err(cause))
            }
            _ => Ok(Ok(())),
        }
    }

    pub(super) async fn new_guest_id(&self) -> u64 {
        let mut state = self.0.lock().await;
        state.guests_started += 1;
        state.guests_started
    }

    /// Sends a request about a guest. The time that it takes comes out of `time_left`.
    pub(super) async fn call(
        &self,
        request: &Request,
        files: &[&[u8]],
        time_left: &mut Duration,
    ) -> anyhow::Result<Reply> {
        self.0.lock().await.call(request, files, time_left).await
    }
}

impl State {
    async fn call(
        &mut self,
        request: &Request,
        files: &[&[u8]],
        time_left: &mut Duration,
    ) -> anyhow::Result<Reply> {
        // It is put back only after a whole reply, so an error or a cancellation ends it.
        let mut process = self.process.take().context("its process has ended")?;
        let mut stopwatch = Stopwatch::start();
        let reply = stopwatch.within(Some(*time_left), process.exchange(request, files)).await;
        *time_left = time_left.saturating_sub(stopwatch.read());
        let reply = reply.context("it took too long by the real clock")?;
        let reply = reply.context("its process has ended")?;
        process.guests += usize::from(matches!(request, Request::Start { .. }));
        match (request, &reply) {
            (_, Reply::Broken(why)) => bail!("{why}"),
            (_, Reply::Refused { is_exiting: true, .. }) => return Ok(reply),
            (_, Reply::Exited { .. }) => process.guests = process.guests.saturating_sub(1),
            (Request::Compile { hash, .. }, Reply::Compiled) => {
                process.compiled.insert(hash.clone());
            }
            _ => {}
        }
        self.process = Some(process);
        Ok(reply)
    }
}

impl Process {
    fn start(settings: &Settings) -> io::Result<Self> {
        let mut command = Command::new(own_program()?);
        command.arg("sandbox").arg(String::from_utf8_lossy(&encode::json(settings)).as_ref());
        command.args(super::cache_folder()).env_clear().kill_on_drop(true);
        // Ctrl-C is for the runner, which would otherwise see a failure.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("they are piped");
        let output = BufReader::new(output);
        Ok(Self { child, input, output, compiled: HashSet::new(), guests: 0 })
    }

    async fn exchange(&mut self, request: &Request, files: &[&[u8]]) -> anyhow::Result<Reply> {
        let mut line = encode::json(request);
        line.push(b'\n');
        self.input.write_all(&line).await?;
        for file in files {
            self.input.write_all(file).await?;
        }
        self.input.flush().await?;
        line.clear();
        (&mut self.output).take(REPLY_BYTES_MAX).read_until(b'\n', &mut line).await?;
        ensure!(line.ends_with(b"\n"), "it gave no reply");
        Ok(serde_json::from_slice(&line)?)
    }
}

/// Linux can still start a program whose file an upgrade has replaced.
fn own_program() -> io::Result<PathBuf> {
    let (path, link) = (env::current_exe()?, Path::new("/proc/self/exe"));
    Ok(if !path.exists() && link.exists() { link.into() } else { path })
}
