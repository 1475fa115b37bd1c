//! The game loop and its rooms.
//!
//! [`Engine`] is a state machine: [`Command`]s go in, time is handed to it, and [`Event`]s come
//! out. It owns no clock, socket or database, so tests run it in virtual time. [`spawn`] gives it a
//! thread and a schedule. It knows games only through the traits in `tenhertz_shared::game`.
//!
//! # Room state cannot leave the game thread
//!
//! Rooms are `!Send`, and so is the engine that holds them. Its events may go anywhere:
//!
//! ```
//! # fn check(mut engine: tenhertz::internals::engine::Engine) {
//! let events = engine.take_events();
//! std::thread::spawn(move || drop(events));
//! # }
//! ```
//! ```compile_fail,E0277
//! # fn check(mut engine: tenhertz::internals::engine::Engine) {
//! std::thread::spawn(move || drop(engine));
//! # }
//! ```
//!
//! # The game thread cannot reach storage or a socket
//!
//! All that enters the thread is `Plain`: its settings, each command, and every game. The compiler
//! works that out from a type's fields, and neither a store nor a socket qualifies:
//!
//! ```
//! # use tenhertz::internals::{Socket, Store, engine::Command};
//! # fn enters(_: impl tenhertz_shared::game::Plain) {}
//! # fn check(command: Command, store: Store, socket: Socket) {
//! enters(command);
//! # }
//! ```
//! ```compile_fail,E0277
//! # use tenhertz::internals::{Socket, Store, engine::Command};
//! # fn enters(_: impl tenhertz_shared::game::Plain) {}
//! # fn check(command: Command, store: Store, socket: Socket) {
//! enters((command, store));
//! # }
//! ```
//! ```compile_fail,E0277
//! # use tenhertz::internals::{Socket, Store, engine::Command};
//! # fn enters(_: impl tenhertz_shared::game::Plain) {}
//! # fn check(command: Command, store: Store, socket: Socket) {
//! enters((command, socket));
//! # }
//! ```

mod absent;
mod activity;
mod balance;
mod command;
mod draw;
mod event;
mod matchmaking;
mod name;
mod play;
mod quits;
mod quota;
mod room;
mod schedule;
mod seat;
mod seeds;
mod stages;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod thread;

use std::{sync::Arc, time::Duration};

use tenhertz_shared::game::{Plain, TICK_MS};

pub use command::{Act, Arrangement, Command, JoinRequest, Lobby, Member, PlayerId};
pub(crate) use event::Activity;
pub use event::{Event, Finished, MatchInfo, Notice, Occupant, Seated, Snapshot};
pub use name::RoomName;
pub use state::{Engine, not_playing, shutting_down};
pub use thread::{Batch, Inbox, Slot, spawn};

/// The length of a tick on the real-time clock.
pub const TICK: Duration = Duration::from_millis(TICK_MS);

/// What makes a room take its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pace {
    /// The clock: ten ticks a second.
    Realtime,
    /// Its players: as soon as all of them have acted.
    Lockstep,
}

/// How the loop is to run.
#[derive(Clone)]
pub struct Settings {
    pub pace: Pace,
    /// How long a lockstep room waits for a player who hangs. `None` waits for ever.
    pub lockstep_deadline: Option<Duration>,
    /// The break between a world's rounds.
    pub pause: Duration,
    pub world_seats: usize,
    /// How long a player waits before a house bot is called. `None` if there are none.
    pub house_wait: Option<Duration>,
    pub max_rooms: usize,
    /// Named and private rooms that one account's bots may have open.
    pub max_rooms_per_player: usize,
    /// Bundled bots that players have asked for as `opponents`, in all rooms together.
    pub max_opponents: usize,
    /// The secret from which the seed of each match is derived.
    pub key: [u8; 32],
    /// Matches are numbered upward from the one after this.
    pub last_match: u64,
    /// A room that no player has named is called this and a number.
    pub room_prefix: String,
    /// The season of the rooms that players open.
    pub season: Arc<str>,
}

const _: () = {
    const fn enters_the_game_thread<T: Plain>() {}
    enters_the_game_thread::<Settings>();
    enters_the_game_thread::<Command>();
};
