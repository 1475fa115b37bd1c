//! The sandbox process itself: `tenhertz sandbox`.
//!
//! Its main thread only reads requests, so it notices at once when the runner has gone. Each guest,
//! and each compilation, has a thread that writes its own replies.

use std::{
    collections::HashMap,
    io::{self, BufRead, Read, Write},
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
};

use anyhow::Context;
use parking_lot::Mutex;
use tenhertz_sandbox::{Compiled, Decision, Exit, File, Inbox, MapSlot, Setup};

use super::{
    Failure, Settings,
    bank::{DECISION_FUEL, FUEL_PER_SECOND, LOADING_FUEL},
    compiler::{Compiler, Refusal, SUBMISSION_THREAD},
    wire::{Reply, Request},
};
use crate::protocol::encode;

struct Server {
    settings: Settings,
    compiler: Compiler,
    /// By hash.
    compiled: Mutex<HashMap<String, Compiled>>,
    guests: Mutex<HashMap<u64, (mpsc::Sender<Inbox>, MapSlot)>>,
}

/// Answers the requests on standard input until it closes.
pub(crate) fn serve(settings: Settings, cache: Option<PathBuf>) -> anyhow::Result<()> {
    // On Linux a priority belongs to a thread, and only threads that start later inherit it.
    #[cfg(unix)]
    if settings.is_background {
        rustix::process::setpriority_process(None, 19).context("cannot lower the priority")?;
    }
    // A thread that panicked would leave the runner waiting for its reply.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        if thread::current().name() != Some(SUBMISSION_THREAD) {
            std::process::exit(1);
        }
    }));
    let compiler = Compiler::new(cache, settings.compile_time)?;
    let (compiled, guests) = Default::default();
    let server = Arc::new(Server { settings, compiler, compiled, guests });
    let (mut input, mut line) = (io::stdin().lock(), String::new());
    while input.read_line(&mut line)? > 0 {
        if let Err(error) = server.handle(serde_json::from_str(&line)?, &mut input) {
            reply(&Reply::Broken(format!("{error:#}")));
        }
        line.clear();
    }
    Ok(())
}

impl Server {
    fn handle(self: &Arc<Self>, request: Request, input: &mut impl Read) -> anyhow::Result<()> {
        let mut read = |bytes: usize| {
            let mut data = vec![0; bytes];
            input.read_exact(&mut data).map(|()| data)
        };
        match request {
            Request::Compile { hash, bytes, is_runtime } => {
                let (server, wasm) = (self.clone(), read(bytes)?);
                thread::Builder::new().spawn(move || server.compile(hash, wasm, is_runtime))?;
            }
            Request::Start { guest, hash, files, seed } => {
                let files = files.into_iter().map(|(path, n)| Ok(File { path, data: read(n)? }));
                let setup = Setup {
                    files: files.collect::<io::Result<_>>()?,
                    seed,
                    map: None,
                    fuel: LOADING_FUEL,
                    fuel_per_second: FUEL_PER_SECOND,
                    output_bytes: self.settings.output_bytes,
                };
                self.start(guest, &hash, setup)?;
            }
            Request::Decide { guest, messages, map, clock, is_last } => {
                let inbox =
                    Inbox { messages: messages.into(), fuel: DECISION_FUEL, clock, is_last };
                let sent = self.guests.lock().get(&guest).and_then(|(sender, slot)| {
                    if let Some(map) = map {
                        _ = slot.set(map);
                    }
                    sender.send(inbox).ok()
                });
                sent.context("its process was started again")?;
            }
        }
        Ok(())
    }

    fn compile(&self, hash: String, wasm: Vec<u8>, is_runtime: bool) {
        let compiled = match is_runtime {
            true => self.compiler.runtime(&hash, wasm),
            false => self.compiler.submission(wasm),
        };
        reply(&match compiled {
            Ok(compiled) => {
                self.compiled.lock().insert(hash, compiled);
                Reply::Compiled
            }
            Err(Refusal::Invalid(cause)) => Reply::Refused { cause, is_exiting: false },
            Err(Refusal::PastLimit(cause)) => Reply::Refused { cause, is_exiting: true },
        });
    }

    fn start(self: &Arc<Self>, guest: u64, hash: &str, setup: Setup) -> anyhow::Result<()> {
        let compiled = self.compiled.lock().get(hash).cloned();
        let compiled = compiled.context("its process was started again")?;
        let ((sender, inboxes), map) = (mpsc::channel(), MapSlot::default());
        self.guests.lock().insert(guest, (sender, map.clone()));
        let exchange = move |Decision { fuel, sent, wants_deltas }| {
            reply(&Reply::Decided { fuel, sent, wants_deltas });
            inboxes.recv().ok()
        };
        let server = self.clone();
        let on_exit = move |exit: io::Result<Exit>| {
            server.guests.lock().remove(&guest);
            reply(&exit.map_or_else(|error| Reply::Broken(error.to_string()), exited));
        };
        compiled.run_with_map(setup, map, exchange, on_exit).context("cannot start a thread")
    }
}

fn exited(Exit { fuel, output, failure }: Exit) -> Reply {
    let failure = failure.map(|it| Failure::in_file(&it.cause, it.file.as_deref(), it.line));
    Reply::Exited { fuel, output, failure }
}

fn reply(reply: &Reply) {
    let mut line = encode::json(reply);
    line.push(b'\n');
    // If the runner has gone, the main thread is about to end the process.
    let _ = io::stdout().write_all(&line);
}
