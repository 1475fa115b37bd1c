//! Compiling inside the sandbox process: a runtime once for the whole machine, and a submission
//! within limits.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use humantime::format_duration;
use tenhertz_sandbox::{Compiled, Engine};

const COMPILE_MEMORY_BYTES: u64 = 1 << 30;
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The name of a thread that compiles a submission. It catches some panics, and another thread
/// notices the rest.
pub(super) const SUBMISSION_THREAD: &str = "submission";

pub(super) struct Compiler {
    engine: Arc<Engine>,
    cache: Option<PathBuf>,
    time_limit: Duration,
}

/// With the cause, for the file's author.
pub(super) enum Refusal {
    Invalid(String),
    /// The compiler is still running, and nothing but the end of the process stops it.
    PastLimit(String),
}

impl Compiler {
    pub fn new(cache: Option<PathBuf>, time_limit: Duration) -> anyhow::Result<Self> {
        let engine = Engine::new(cache.as_ref().map(|it| it.join("compiled")).as_deref())?;
        Ok(Self { engine: Arc::new(engine), cache, time_limit })
    }

    /// Processes that start together take turns, so that all but the first find it in the cache.
    pub fn runtime(&self, hash: &str, wasm: Vec<u8>) -> Result<Compiled, Refusal> {
        let lock = self.lock_until_compiled(hash);
        let compiled = compile(&self.engine, &wasm)?;
        if let Ok(mut file) = lock {
            let _ = file.set_len(0).and_then(|()| file.write_all(b"compiled\n"));
        }
        Ok(compiled)
    }

    /// The file is empty until the runtime has been compiled once.
    fn lock_until_compiled(&self, hash: &str) -> io::Result<File> {
        let folder = self.cache.as_ref().ok_or(io::ErrorKind::NotFound)?.join("locks");
        fs::create_dir_all(&folder)?;
        let file =
            File::options().create(true).write(true).truncate(false).open(folder.join(hash))?;
        if file.metadata()?.len() == 0 {
            file.lock()?;
        }
        Ok(file)
    }

    pub fn submission(&self, wasm: Vec<u8>) -> Result<Compiled, Refusal> {
        let (began, before) = (Instant::now(), Usage::now());
        let (engine, (sender, result)) = (self.engine.clone(), mpsc::channel());
        let thread = thread::Builder::new().name(SUBMISSION_THREAD.into());
        thread.spawn(move || sender.send(compile(&engine, &wasm))).expect("a thread can start");
        loop {
            match result.recv_timeout(CHECK_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                result => return result.expect("the compiler does not panic"),
            }
            // Processor time does not depend on how busy the machine is.
            let used = Usage::now().zip(before).map(|(now, before)| now.since(before));
            let used = used.unwrap_or(Usage { time: began.elapsed(), bytes: 0 });
            let limit = if used.time > self.time_limit {
                format_duration(self.time_limit).to_string()
            } else if used.bytes > COMPILE_MEMORY_BYTES {
                format!("{} MiB of memory", COMPILE_MEMORY_BYTES >> 20)
            } else {
                continue;
            };
            let cause = format!("the .wasm file takes more than {limit} to compile");
            return Err(Refusal::PastLimit(cause));
        }
    }
}

fn compile(engine: &Engine, wasm: &[u8]) -> Result<Compiled, Refusal> {
    engine.compile(wasm).map_err(|error| Refusal::Invalid(error.to_string()))
}

/// This process's processor time and resident memory.
#[derive(Clone, Copy)]
struct Usage {
    time: Duration,
    bytes: u64,
}

impl Usage {
    #[cfg(target_os = "linux")]
    fn now() -> Option<Self> {
        let stat = fs::read_to_string("/proc/self/stat").ok()?;
        // proc_pid_stat(5) counts the fields from 1. The second is a name, which may hold spaces.
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let millis = (field(14)? + field(15)?) * 1000 / rustix::param::clock_ticks_per_second();
        let bytes = field(24)? * rustix::param::page_size() as u64;
        Some(Self { time: Duration::from_millis(millis), bytes })
    }

    #[cfg(not(target_os = "linux"))]
    fn now() -> Option<Self> {
        None
    }

    fn since(self, before: Self) -> Self {
        let time = self.time.saturating_sub(before.time);
        Self { time, bytes: self.bytes.saturating_sub(before.bytes) }
    }
}
