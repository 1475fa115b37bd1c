//! A bundled bot in a seat. It is sent the same views and deltas as on a server.

use tenhertz_sdk::{Bot, Context, Update, bots};
use tenhertz_shared::{
    game::{Audience, Frame, Input, Rules, Seat},
    rogue::{Action, Rogue, RogueFrame},
    wire::Start,
};

pub const GAME: &str = Rogue::INFO.name;

pub struct Opponent {
    bot: Box<dyn Bot>,
    seat: Seat,
    /// Kept between steps for its capacity.
    json: Vec<u8>,
}

impl Opponent {
    /// The bot `name`, which must exist, at the start of the round that has this `seed`.
    pub fn new(name: &str, seat: Seat, seed: u64, setup: serde_json::Value, map: &str) -> Self {
        // Worlds have consecutive seeds, so the seat goes in the high bits to keep all bots apart.
        let seed = seed ^ u64::from(seat.0) << 48;
        let mut bot = bots::make(GAME, name, seed).expect("the name was checked");
        let mut start = Start::default();
        (start.game, start.seat, start.setup) = (GAME.into(), seat, setup);
        bot.start(&start, Some(map)).expect("a bundled bot reads the rules' setup");
        Self { bot, seat, json: Vec::new() }
    }

    /// Its answer to `frame`. It must be shown every frame of the round.
    pub fn answer(&mut self, frame: &RogueFrame) -> Option<Input<Action>> {
        let audience = Audience::Player(self.seat);
        self.json.clear();
        let is_delta = frame.write_delta(audience, &mut self.json);
        if !is_delta {
            frame.write_view(audience, &mut self.json);
        }
        let json = str::from_utf8(&self.json).expect("JSON is UTF-8");
        let update = if is_delta { Update::Delta(json) } else { Update::View(json) };
        self.bot.see(update).expect("a bundled bot reads the rules' views");
        let action = self.bot.think(&mut Context::default())?;
        Some(Input::Act(self.seat, serde_json::from_str(action.get()).expect("a rogue action")))
    }
}
