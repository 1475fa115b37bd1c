//! The functions that a guest can call: the interface `host` of `wit/bot.wit`.

use std::mem;

use wasmtime::{Engine, Result, StoreContextMut, Trap, component::Linker};

use crate::{Decision, Failure, Inbox, MapSlot, memory::MemoryLimiter, output::Output};

pub(crate) const INTERFACE: &str = "tenhertz:bot/host";

/// A call costs about what the same time in the guest would, so that a flood of calls ends.
const FUEL_PER_CALL: u64 = 1000;
const FUEL_PER_BYTE: u64 = 10;
const MESSAGES_PER_DECISION: usize = 16;
const MESSAGE_BYTES: usize = 128 << 10;
const FETCHES: usize = 16;

/// Takes a finished decision, and waits for the messages of the next. `None` abandons the guest.
pub(crate) type Exchange = Box<dyn FnMut(Decision) -> Option<Inbox> + Send>;

/// One guest's state outside its own memory.
pub(crate) struct Host {
    pub exchange: Exchange,
    pub seed: u64,
    pub map: MapSlot,
    pub fuel_per_second: u64,
    /// What the present decision is about. While the guest loads, it has no messages.
    pub inbox: Inbox,
    pub decision: Decision,
    pub has_loaded: bool,
    pub fetches: usize,
    pub output: Output,
    pub memory: MemoryLimiter,
}

type Context<'a> = StoreContextMut<'a, Host>;

pub(crate) fn linker(engine: &Engine) -> Result<Linker<Host>> {
    let mut linker = Linker::new(engine);
    let mut host = linker.instance(INTERFACE)?;
    host.func_wrap("receive", |store: Context, (): ()| Ok((receive(store)?,)))?;
    host.func_wrap("send", |store: Context, (message,): (String,)| send(store, message))?;
    host.func_wrap("log", |mut store: Context, (text,): (String,)| {
        charge(&mut store, text.len())?;
        store.data_mut().output.push(&text);
        Ok(())
    })?;
    host.func_wrap("fetch", |store: Context, (path,): (String,)| Ok((fetch(store, &path)?,)))?;
    host.func_wrap("want-deltas", |mut store: Context, (): ()| {
        store.data_mut().decision.wants_deltas = true;
        charge(&mut store, 0).map(drop)
    })?;
    host.func_wrap("seed", |mut store: Context, (): ()| {
        charge(&mut store, 0).map(|_| (store.data().seed,))
    })?;
    host.func_wrap("clock", |mut store: Context, (): ()| {
        let used = u128::from(charge(&mut store, 0)?);
        let Host { inbox, fuel_per_second, .. } = store.data();
        Ok((inbox.clock + (used * 1_000_000_000 / u128::from(*fuel_per_second)) as u64,))
    })?;
    host.func_wrap(
        "fail",
        |_: Context, (cause, file, line): (String, Option<String>, Option<u32>)| {
            Err::<(), _>(Failure { cause, file, line }.into())
        },
    )?;
    Ok(linker)
}

/// Takes the fuel for a call that carries `bytes`. Returns all that the decision has used.
fn charge(store: &mut Context, bytes: usize) -> Result<u64> {
    let left = store.get_fuel()?.checked_sub(FUEL_PER_CALL + FUEL_PER_BYTE * bytes as u64);
    store.set_fuel(left.unwrap_or(0))?;
    Ok(store.data().inbox.fuel - left.ok_or(Trap::OutOfFuel)?)
}

fn receive(mut store: Context) -> Result<Option<String>> {
    let used = charge(&mut store, 0)?;
    let host = store.data_mut();
    if host.inbox.messages.is_empty() && !host.inbox.is_last {
        let decision = Decision { fuel: used, ..mem::take(&mut host.decision) };
        host.inbox = (host.exchange)(decision).ok_or_else(|| Failure::new("it was abandoned"))?;
        (host.has_loaded, host.memory.has_refused) = (true, false);
        let fuel = host.inbox.fuel;
        store.set_fuel(fuel)?;
    }
    Ok(store.data_mut().inbox.messages.pop_front())
}

fn send(mut store: Context, message: String) -> Result<()> {
    let refuse = |cause: String| Err(Failure::new(cause).into());
    if message.len() > MESSAGE_BYTES {
        let (bytes, limit) = (message.len(), MESSAGE_BYTES >> 10);
        return refuse(format!(
            "a message of {bytes} bytes is too large: the limit is {limit} KiB"
        ));
    }
    let used = charge(&mut store, message.len())?;
    let sent = &mut store.data_mut().decision.sent;
    if sent.len() == MESSAGES_PER_DECISION {
        return refuse(format!("too many messages: the limit is {MESSAGES_PER_DECISION} a tick"));
    }
    sent.push((used, message));
    Ok(())
}

fn fetch(mut store: Context, path: &str) -> Result<Result<String, String>> {
    charge(&mut store, path.len())?;
    let host = store.data_mut();
    host.fetches += 1;
    if host.fetches > FETCHES {
        return Err(
            Failure::new(format!("too many fetches: the limit is {FETCHES} a match")).into()
        );
    }
    Ok(match host.map.get() {
        Some((map_path, document)) if path == map_path => Ok(document.clone()),
        _ => Err("a hosted bot can fetch only the path in `setup.map`".into()),
    })
}
