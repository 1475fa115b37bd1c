//! What stays fixed in a round, in the protocol's terms.

use std::sync::Arc;

use serde::Deserialize;
use tenhertz_shared::{game::Tick, rogue::Setup};

use super::{definitions::Definitions, scenery::Scenery};
use crate::engine::MatchInfo;

pub(super) struct RoundInfo {
    pub info: Arc<MatchInfo>,
    pub setup: Setup,
    pub definitions: Definitions,
    pub scenery: Scenery,
}

impl RoundInfo {
    pub fn new(info: Arc<MatchInfo>) -> Self {
        let setup = Setup::deserialize(&info.setup).expect("rogue reads its own setup");
        let map = info.rules.map().expect("rogue has a map");
        let terrain = serde_json::from_str(&map.json).expect("rogue reads its own map");
        Self { definitions: Definitions::new(&setup), scenery: Scenery::new(&terrain), setup, info }
    }

    /// The round's id in the protocol: its match number.
    pub fn id(&self) -> i64 {
        self.info.number as i64
    }

    /// A tick as the protocol counts them: from 1 in each round.
    pub fn game_ticks(&self, tick: Tick) -> i64 {
        (tick - self.info.opening.tick + 1) as i64
    }
}
