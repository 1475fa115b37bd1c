//! The frame: what an old client sees after one tick.
//!
//! Items have two ids. A *definition* says what a kind of item does, and is sent once. An
//! *instance* is one item on the ground or in the inventory, and names its definition.

use serde::{Deserialize, Serialize};

use super::{Encoded, Position};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct FrameUpdate {
    pub game_ticks: i64,
    /// Rises by exactly 1. After a gap the client waits for ever, or for a `full` frame.
    pub frame: i64,
    pub full: bool,
    pub self_state: SelfState,
    pub world_state: WorldState,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct SelfState {
    pub player_id: i64,
    pub inventory: Vec<Held>,
}

/// An instance in the inventory.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct Held {
    pub id: i64,
    pub contained_object: i64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct WorldState {
    pub client_view_pos_x: i32,
    pub client_view_pos_y: i32,
    pub client_view_width: i32,
    pub client_view_height: i32,
    pub world_width: i32,
    pub world_height: i32,
    pub round_secs_left: i32,
    pub weapons: Vec<Encoded<Weapon>>,
    pub armours: Vec<Encoded<Armour>>,
    pub drinkables: Vec<Encoded<Drinkable>>,
    /// Terrain that the client has not been sent.
    pub frames: Vec<Patch>,
    pub visible_creatures: Vec<Encoded<Creature>>,
    pub visible_objects: Vec<Encoded<GroundItem>>,
    /// Meant for doors that open and close. The original has none, and neither do we.
    pub tile_properties: [(); 0],
    pub events: Vec<Encoded<Event>>,
}

/// A rectangle of terrain, placed relative to the view.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Patch {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
    /// Row by row.
    pub data: Vec<Encoded<Cell>>,
}

/// One tile of terrain: `[passable, [sprite], ...]`, with the top layer first.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Cell(Vec<CellPart>);

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum CellPart {
    /// 1 or 0. The client throws on a boolean.
    Passable(u8),
    /// A sprite, and perhaps its rotation in degrees.
    Layer(Vec<i32>),
}

impl Cell {
    pub fn new(passable: bool, sprites: impl IntoIterator<Item = i32>) -> Self {
        let layers = sprites.into_iter().map(|sprite| CellPart::Layer(vec![sprite]));
        Self([CellPart::Passable(passable.into())].into_iter().chain(layers).collect())
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct Creature {
    pub creature_id: i64,
    pub name: String,
    pub player: bool,
    pub position: Position,
    pub curr_hp: i32,
    pub max_hp: i32,
    pub level: i32,
    pub tile_type_number: i32,
    /// A definition. The client throws if it has not been sent.
    pub weapon_id: i64,
    pub armour_ids: Vec<i64>,
    pub effects: Vec<Effect>,
}

/// An instance on the ground.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct GroundItem {
    pub object_id: i64,
    pub contained_object_id: i64,
    pub position: Position,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct Weapon {
    pub id: i64,
    pub name: String,
    #[serde(rename = "type")]
    pub grip: Grip,
    pub num_attack_dice: i32,
    pub attack_dice_size: i32,
    pub attack_plus: i32,
    pub hit_rating: i32,
    pub attack_range: i32,
    pub tile: i32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) enum Grip {
    #[serde(rename = "One-handed")]
    OneHanded,
    #[serde(rename = "Two-handed")]
    TwoHanded,
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Armour {
    pub id: i64,
    pub name: String,
    #[serde(rename = "type")]
    pub slot: Slot,
    pub defense: i32,
    pub tile: i32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) enum Slot {
    Head,
    Chest,
    Legs,
    Feet,
    Shield,
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Drinkable {
    pub id: i64,
    pub tile: i32,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct Effect {
    #[serde(rename = "type")]
    pub kind: EffectKind,
    pub remaining_turns: i32,
    pub magnitude: i32,
}

/// The protocol names two more, which the original never makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(in crate::legacy) enum EffectKind {
    Life,
    DamageReduction,
}

/// Something that happened in view. `frame` is a tick, and `object_id` a definition.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub(in crate::legacy) enum Event {
    #[serde(rename = "JsonStepActionEvent")]
    Step { frame: i64, event_id: i64, creature_id: i64, from: Position, to: Position },
    #[serde(rename = "JsonCombatActionEvent")]
    Attack { frame: i64, id: i64, attacker_id: i64, defender_id: i64, hit: bool, damage_done: i32 },
    #[serde(rename = "JsonDrinkItemActionEvent")]
    Drink { frame: i64, id: i64, player_id: i64, object_id: i64 },
    #[serde(rename = "JsonEquipActionEvent")]
    Equip { frame: i64, id: i64, creature_id: i64, object_id: i64 },
    #[serde(rename = "JsonMoveInventoryItemActionEvent")]
    MoveItem { frame: i64, id: i64, creature_id: i64, object_id: i64, drop_item: bool },
}
