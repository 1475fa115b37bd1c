//! Rogue as a game that the server can host: its options, its seating and its world.

use std::sync::Arc;

use schemars::{Schema, SchemaGenerator};

use super::{
    Delta, Options, Round, RuleSet, Setup, TerrainDocument, View, WatchDelta, WatchView, World,
    WorldText, refusal,
    world::{Arena, STARTS},
};
use crate::game::{BadOptions, Info, MapDocument, Opening, Plan, Rules, Seating, Tick};

/// The longest round that a player may ask for: a day of real time.
pub const MAX_ROUND_TICKS: Tick = 864_000;

/// The round of rules made from a replay's world. The replay's options give the true length.
const USUAL_ROUND_TICKS: Tick = 3_000;

/// The fewest players of a shrines match. The rules work with fewer, which is of use in training.
const SHRINES_MIN_SEATS: usize = 4;

/// The game, in one world.
#[derive(Clone, Debug)]
pub struct Rogue {
    world: Arc<World>,
    round_ticks: Tick,
}

impl Rogue {
    /// The game in `world`, where the usual round lasts `round_ticks`, or 1 if that is 0.
    pub fn new(world: World, round_ticks: Tick) -> Self {
        Self { world: Arc::new(world), round_ticks: round_ticks.max(1) }
    }

    fn round_ticks(&self, options: &Options) -> Result<Tick, BadOptions> {
        let ticks = options.round_ticks.unwrap_or(self.round_ticks);
        if ticks == self.round_ticks || (1..=MAX_ROUND_TICKS).contains(&ticks) {
            return Ok(ticks);
        }
        Err(BadOptions(format!("round_ticks must be from 1 to {MAX_ROUND_TICKS}, not {ticks}")))
    }

    fn check_has_posted_monsters(&self) -> Result<(), BadOptions> {
        let mut kinds = self.world.monsters().iter().map(|(_, kind)| kind);
        if kinds.any(|kind| kind.behaviour.keeps_post() && kind.weight > 0) {
            return Ok(());
        }
        Err(BadOptions(
            "shrines needs a guard or a sentry, and this world's monsters have none".into(),
        ))
    }
}

impl Rules for Rogue {
    const INFO: Info = Info {
        name: "rogue",
        title: "Rogue",
        rules_version: 1,
        variants: &["standard", "shrines"],
        solo: false,
        refusals: refusal::ALL,
    };

    type Options = Options;
    type World = WorldText;
    type Game = Round;

    fn plan(&self, options: Options) -> Result<Plan<Options>, BadOptions> {
        let ticks = self.round_ticks(&options)?;
        let ranked = ticks == self.round_ticks;
        let (variant, prefix, seating, min_seats) = match options.rules {
            RuleSet::Classic => ("standard", "", Seating::Open { rated_ticks: ticks / 5 }, None),
            RuleSet::Shrines => {
                self.check_has_posted_monsters()?;
                ("shrines", "shrines-", Seating::Fixed(STARTS), Some(SHRINES_MIN_SEATS))
            }
        };
        Ok(Plan {
            options: Options::lasting(ticks).with_rules(options.rules),
            // A longer round scores more, so its results must stay off the standard board.
            variant: if ranked { variant.into() } else { format!("{prefix}{ticks}-ticks") },
            ranked,
            seating,
            min_seats,
            length: Some(ticks),
        })
    }

    fn start(&self, options: &Options, opening: &Opening) -> Result<Round, BadOptions> {
        let players = opening.entrants.len();
        if options.rules == RuleSet::Shrines && players > STARTS {
            return Err(BadOptions(format!("shrines has at most {STARTS} players, not {players}")));
        }
        Ok(Round::new(&self.world, options.rules, self.round_ticks(options)?, opening))
    }

    fn world(&self) -> WorldText {
        self.world.text().clone()
    }

    fn from_world(text: WorldText) -> Result<Self, BadOptions> {
        match World::parse(&text.map, &text.monsters, &text.items) {
            Ok(world) => Ok(Self::new(world, USUAL_ROUND_TICKS)),
            Err(faults) => Err(BadOptions(format!("bad world for rogue: {faults}"))),
        }
    }

    fn map(&self) -> Option<&MapDocument> {
        Some(self.world.document())
    }

    fn find_map(&self, id: &str) -> Option<MapDocument> {
        let classic = Some(self.world.document()).filter(|map| map.id == id);
        classic.cloned().or_else(|| Arena::with_id(id).map(|arena| arena.document()))
    }

    fn schemas(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
        vec![
            ("setup", generator.subschema_for::<Setup>()),
            ("view", generator.subschema_for::<View>()),
            ("delta", generator.subschema_for::<Delta>()),
            ("watch_view", generator.subschema_for::<WatchView>()),
            ("watch_delta", generator.subschema_for::<WatchDelta>()),
            ("map", generator.subschema_for::<TerrainDocument>()),
        ]
    }
}
