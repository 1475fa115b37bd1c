//! Makes a bot anew for each match, so that none has to remember to forget.

use serde_json::value::RawValue;
use tenhertz_shared::wire::{End, Start};

use crate::{Bot, Context, Error, Update};

/// An odd step, so that the seeds of one bot's matches never repeat, and a large one, so that they
/// do not run into those of a bot that was given the next seed.
const SEED_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

pub(super) struct Fresh {
    make: fn(u64) -> Box<dyn Bot>,
    next_seed: u64,
    bot: Box<dyn Bot>,
}

impl Fresh {
    pub(super) fn new(make: fn(u64) -> Box<dyn Bot>, seed: u64) -> Self {
        Self { make, next_seed: seed, bot: make(seed) }
    }
}

impl Bot for Fresh {
    fn game(&self) -> &str {
        self.bot.game()
    }

    fn start(&mut self, start: &Start, map: Option<&str>) -> Result<(), Error> {
        self.bot = (self.make)(self.next_seed);
        self.next_seed = self.next_seed.wrapping_add(SEED_STEP);
        self.bot.start(start, map)
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        self.bot.see(update)
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        self.bot.think(context)
    }

    fn end(&mut self, end: &End) {
        self.bot.end(end);
    }

    fn is_quick(&self) -> bool {
        self.bot.is_quick()
    }
}
