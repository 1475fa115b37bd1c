//! One match of one guest, from loading it to the cause of its end.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, OnceLock},
    thread,
};

use wasmtime::{
    Store, Trap,
    component::{ComponentType, Lift, Lower},
};

use crate::{
    Compiled,
    host::Host,
    memory::{MEMORY_BYTES, MemoryLimiter},
    output::Output,
};

/// The stack for the guest's own calls.
pub(crate) const STACK_BYTES: usize = 4 << 20;
/// What its thread has besides, for ours.
pub(crate) const HOST_STACK_BYTES: usize = 2 << 20;

/// What a guest starts with.
pub struct Setup {
    /// The source for an interpreter to run.
    pub files: Vec<File>,
    pub seed: u64,
    /// The path and the text of the one document that it can fetch.
    pub map: Option<(String, String)>,
    /// The most that it may use before its first `receive`.
    pub fuel: u64,
    /// How fast fuel moves its clock.
    pub fuel_per_second: u64,
    /// How much of its output is kept.
    pub output_bytes: usize,
}

/// A place for [`Setup::map`] that can be filled later, while the guest runs.
pub type MapSlot = Arc<OnceLock<(String, String)>>;

/// A submitted file.
#[derive(ComponentType, Lower)]
#[component(record)]
pub struct File {
    pub path: String,
    pub data: Vec<u8>,
}

/// The messages for one decision.
#[derive(Default)]
pub struct Inbox {
    pub messages: VecDeque<String>,
    /// The most that the decision may use.
    pub fuel: u64,
    /// The guest's clock as the decision begins, in nanoseconds.
    pub clock: u64,
    /// Whether the match is over.
    pub is_last: bool,
}

/// What a guest did until it asked for a message that had not come yet. Its first is loading.
#[derive(Default)]
pub struct Decision {
    pub fuel: u64,
    /// Each message, with the fuel that the decision had used when it was sent.
    pub sent: Vec<(u64, String)>,
    pub wants_deltas: bool,
}

/// How a guest ended.
pub struct Exit {
    /// The fuel of the decision that it was in.
    pub fuel: u64,
    pub output: String,
    /// It has none only if it returned once the match was over.
    pub failure: Option<Failure>,
}

/// What went wrong. The guest may have written any of it.
#[derive(Debug, ComponentType, Lift, thiserror::Error)]
#[component(record)]
#[error("{cause}")]
pub struct Failure {
    pub cause: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl Failure {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), file: None, line: None }
    }
}

impl Compiled {
    /// Starts a guest on a thread of its own. `exchange` is given each decision, and waits for the
    /// messages of the next; `None` abandons the guest. `on_exit` gets an error if the fault lies
    /// with this machine.
    pub fn run(
        &self,
        setup: Setup,
        exchange: impl FnMut(Decision) -> Option<Inbox> + Send + 'static,
        on_exit: impl FnOnce(io::Result<Exit>) + Send + 'static,
    ) -> io::Result<()> {
        self.run_with_map(setup, MapSlot::default(), exchange, on_exit)
    }

    /// The same, for a match whose map is not known until it starts.
    pub fn run_with_map(
        &self,
        setup: Setup,
        map: MapSlot,
        exchange: impl FnMut(Decision) -> Option<Inbox> + Send + 'static,
        on_exit: impl FnOnce(io::Result<Exit>) + Send + 'static,
    ) -> io::Result<()> {
        let Setup { files, seed, map: known, fuel, fuel_per_second, output_bytes } = setup;
        if let Some(known) = known {
            _ = map.set(known);
        }
        let host = Host {
            exchange: Box::new(exchange),
            seed,
            map,
            fuel_per_second,
            inbox: Inbox { fuel, ..Inbox::default() },
            decision: Decision::default(),
            has_loaded: false,
            fetches: 0,
            output: Output::new(output_bytes),
            memory: MemoryLimiter::default(),
        };
        let (compiled, builder) = (self.clone(), thread::Builder::new());
        let builder = builder.name("guest".into()).stack_size(STACK_BYTES + HOST_STACK_BYTES);
        builder.spawn(move || on_exit(compiled.play(host, files))).map(drop)
    }

    fn play(&self, host: Host, files: Vec<File>) -> io::Result<Exit> {
        let mut store = Store::new(self.0.engine(), host);
        store.limiter(|host| &mut host.memory);
        let outcome = self.call(&mut store, files);
        let left = store.get_fuel().unwrap_or(0);
        let host = store.into_data();
        let mut failure = match outcome {
            Ok(()) if host.inbox.is_last => None,
            Ok(()) => Some(Failure::new("the bot's program ended before the match did")),
            Err(error) => Some(explain(error, &host)?),
        };
        if let Some(Failure { cause, .. }) = &mut failure {
            // An interpreter refuses an absurd size by itself, without asking us.
            let says_so = ["MemoryError", "out of memory"].iter().any(|it| cause.contains(it));
            if host.memory.has_refused || says_so {
                *cause = format!("out of memory: the limit is {} MiB; {cause}", MEMORY_BYTES >> 20);
            }
        }
        Ok(Exit { fuel: host.inbox.fuel - left, output: host.output.into_text(), failure })
    }

    fn call(&self, store: &mut Store<Host>, files: Vec<File>) -> wasmtime::Result<()> {
        store.set_fuel(store.data().inbox.fuel)?;
        let instance = self.0.instantiate(&mut *store)?;
        if let Some(run) = instance.get_func(&mut *store, "run") {
            let run = run.typed::<(Vec<File>,), (Result<(), Failure>,)>(&*store)?;
            return Ok(run.call(store, (files,))?.0?);
        }
        let main = instance.get_func(&mut *store, "main");
        let main = main.ok_or_else(|| Failure::new("the .wasm file exports no `main` or `run`"))?;
        match main.typed::<(i32, i32), (i32,)>(&*store)?.call(store, (0, 0))? {
            (0,) => Ok(()),
            (status,) => Err(Failure::new(format!("`main` ended with status {status}")).into()),
        }
    }
}

fn explain(error: wasmtime::Error, host: &Host) -> io::Result<Failure> {
    let error = match error.downcast::<Failure>() {
        Ok(failure) => return Ok(failure),
        Err(error) => error,
    };
    Ok(Failure::new(match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => format!(
            "out of fuel: {} may use {} M at most; is there an endless loop?",
            if host.has_loaded { "one decision" } else { "loading" },
            host.inbox.fuel / 1_000_000
        ),
        Some(Trap::StackOverflow) => "stack overflow: is there an endless recursion?".into(),
        // Compilers keep a second stack in the guest's memory, and it runs off the edge.
        Some(Trap::MemoryOutOfBounds) => {
            "crashed: it reached outside its memory, as after a stack overflow".into()
        }
        Some(Trap::UnreachableCodeReached) => "crashed: it aborted, as after a panic".into(),
        Some(trap) => format!("crashed: {trap}"),
        // The system's errors come in several types, and no guest can cause one.
        None if is_from_system(&error) => return Err(io::Error::other(format!("{error:#}"))),
        None => format!("the .wasm file cannot be run: {error:#}"),
    }))
}

fn is_from_system(error: &wasmtime::Error) -> bool {
    let root = error.root_cause().to_string();
    root.rsplit_once("(os error ")
        .is_some_and(|(_, code)| code.trim_end_matches(')').parse::<u32>().is_ok())
}
