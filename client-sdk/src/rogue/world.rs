//! What a bot knows: this tick's view, the terrain, the tables, and what it has seen before.

use std::{collections::BTreeMap, sync::OnceLock};

use tenhertz_shared::{game::Tick, rogue::Delta};

use super::{
    Action, Behaviour, Carried, Creature, DistanceField, EventKind, Id, Item, ItemClass, ItemKind,
    MonsterKind, Pos, Potion, Setup, Slot, Terrain, View, Weapon, You, monsters::MonsterMemory,
    prediction::Prediction, tracking::Tracks,
};
use crate::{Error, Update};

/// The side of the squares by which the map counts as seen or unseen.
const SECTOR: i32 = 10;
/// For this long after it has missed a tick, a bot is expected to miss more.
const SLOW_TICKS: Tick = 10;

/// The world as one player knows it.
///
/// With lag, some of your actions are still in flight when you choose the next. Everything here
/// but [`confirmed_view`](Self::confirmed_view) then shows the world as that next action is
/// expected to find it.
#[derive(Clone, Debug)]
pub struct World {
    setup: Setup,
    terrain: Terrain,
    confirmed: Knowledge,
    /// Present while actions are in flight.
    predicted: Option<Knowledge>,
    in_flight: usize,
    /// The `ticks_left` at the last decision, and at the last that came after a missed tick.
    decided_at: Tick,
    missed_at: Option<Tick>,
    tracks: Tracks,
    monster_memory: MonsterMemory,
    shrines: Vec<Pos>,
    /// Made when first asked for, since most maps have no shrine.
    shrine_distances: OnceLock<DistanceField>,
    /// A walkable tile of each sector that has not been in view.
    unseen: Vec<Pos>,
}

#[derive(Clone, Debug, Default)]
struct Knowledge {
    view: View,
    items: BTreeMap<Id, Item>,
}

impl World {
    pub(super) fn new(setup: Setup, terrain: Terrain) -> Self {
        let mut sectors = BTreeMap::new();
        for pos in terrain.positions().filter(|&pos| terrain.is_walkable(pos)) {
            sectors.entry((pos.y / SECTOR, pos.x / SECTOR)).or_insert(pos);
        }
        let unseen = sectors.into_values().collect();
        let (confirmed, tracks) = Default::default();
        Self {
            monster_memory: MonsterMemory::new(&terrain),
            shrines: terrain.marked(|tile| tile.shrine),
            shrine_distances: OnceLock::new(),
            setup,
            terrain,
            confirmed,
            predicted: None,
            in_flight: 0,
            decided_at: 0,
            missed_at: None,
            tracks,
            unseen,
        }
    }

    pub(super) fn update(&mut self, update: Update<'_>) -> Result<(), Error> {
        self.predicted = None;
        let Knowledge { view, items } = &mut self.confirmed;
        match update {
            Update::View(json) => {
                let next: View = serde_json::from_str(json)?;
                self.monster_memory.remember(view, |id| next.creature(id).is_none());
                *view = next;
            }
            Update::Delta(json) => {
                let delta: Delta = serde_json::from_str(json)?;
                self.monster_memory.remember(view, |id| delta.gone.contains(&id));
                view.apply(delta).map_err(|error| Error::Unreadable(error.to_string()))?;
            }
        }
        let window = self.terrain.window(view.you.pos());
        self.unseen.retain(|&pos| !window.contains(pos));
        items.retain(|&id, item| match view.item(id) {
            Some(now) => now.pos() == item.pos(),
            None => !window.contains(item.pos()),
        });
        for item in &view.items {
            items.entry(item.id).or_insert_with(|| item.clone());
        }
        self.tracks.observe(view, &self.setup);
        self.monster_memory.observe(view, window, &self.setup);
        Ok(())
    }

    /// Plays the actions `in_flight` forward from the confirmed view.
    pub(super) fn predict(&mut self, in_flight: &[Action]) {
        let now = self.confirmed.view.ticks_left;
        if !in_flight.is_empty() && self.decided_at > now + 1 {
            self.missed_at = Some(now);
        }
        (self.in_flight, self.decided_at) = (in_flight.len(), now);
        let Self { setup, terrain, confirmed, tracks, .. } = &*self;
        self.predicted = (!in_flight.is_empty() && confirmed.view.you.is_alive()).then(|| {
            let (view, tracks) = (confirmed.view.clone(), tracks.clone());
            let view = Prediction { setup, terrain, view, tracks }.after(in_flight);
            let mut items = confirmed.items.clone();
            items.retain(|&id, _| confirmed.view.item(id).is_none());
            items.extend(view.items.iter().map(|item| (item.id, item.clone())));
            Knowledge { view, items }
        });
    }

    /// The tiles that lag is likely to add to a chase of the creature `id`. One that runs away
    /// often gets as far as its leash if it can take two steps unseen, or if you miss ticks.
    pub(super) fn extra_chase(&self, id: Id) -> i32 {
        let kind = self.view().creature(id).and_then(|creature| self.monster_kind(creature));
        let is_slow =
            self.missed_at.is_some_and(|then| then.abs_diff(self.decided_at) < SLOW_TICKS);
        let escapes = kind.is_some_and(|kind| {
            kind.behaviour == Behaviour::Timid
                && (is_slow || self.in_flight as Tick > kind.step_ticks)
        });
        if escapes { self.setup.leash } else { 0 }
    }

    pub(super) fn monster_memory(&self) -> &MonsterMemory {
        &self.monster_memory
    }

    fn expected(&self) -> &Knowledge {
        self.predicted.as_ref().unwrap_or(&self.confirmed)
    }

    /// This tick's whole view, with your actions in flight already played.
    pub fn view(&self) -> &View {
        &self.expected().view
    }

    /// This tick's whole view as the server sent it. Without lag, it is [`view`](Self::view).
    pub fn confirmed_view(&self) -> &View {
        &self.confirmed.view
    }

    /// Your creature, score, inventory and equipment.
    pub fn you(&self) -> &You {
        &self.view().you
    }

    /// The round's numbers, and what each kind of monster and item can do.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The whole map, in view or not.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The Manhattan distance from you to `pos`.
    pub fn distance(&self, pos: Pos) -> i32 {
        self.you().pos().distance(pos)
    }

    /// The living monsters in view.
    pub fn monsters(&self) -> impl Iterator<Item = &Creature> {
        self.view().creatures.iter().filter(|other| other.is_alive() && !other.is_player())
    }

    /// The other living players in view.
    pub fn players(&self) -> impl Iterator<Item = &Creature> {
        self.view().creatures.iter().filter(|other| other.is_alive() && other.is_player())
    }

    /// The creatures in view that struck at you on this tick.
    pub(crate) fn attackers(&self) -> impl Iterator<Item = &Creature> {
        let blows = self.view().events.iter().filter(|event| {
            matches!(event.what, EventKind::Hit | EventKind::Miss)
                && event.target == Some(self.you().id)
        });
        blows.filter_map(|blow| self.view().creature(blow.by))
    }

    /// The tiles at which loads are banked. `classic` has none.
    pub fn shrines(&self) -> &[Pos] {
        &self.shrines
    }

    /// The walk from every tile to the nearest shrine.
    pub fn shrine_distances(&self) -> &DistanceField {
        let measure = || DistanceField::new(&self.terrain, self.shrines.iter().copied());
        self.shrine_distances.get_or_init(measure)
    }

    /// The items in view, and those that lay on the ground when you last saw their tile.
    pub fn known_items(&self) -> impl Iterator<Item = &Item> {
        self.expected().items.values()
    }

    /// The item `id`, if it is among the [known items](Self::known_items).
    pub fn known_item(&self, id: Id) -> Option<&Item> {
        self.expected().items.get(&id)
    }

    /// A walkable tile in each part of the map that you have not seen this round.
    pub fn unseen(&self) -> impl Iterator<Item = Pos> {
        self.unseen.iter().copied()
    }

    /// The closest of [`unseen`](Self::unseen), as the crow flies.
    pub fn nearest_unseen(&self) -> Option<Pos> {
        self.unseen().min_by_key(|&pos| self.distance(pos))
    }

    /// What the item called `kind` can do.
    pub fn item_kind(&self, kind: &str) -> Option<&ItemKind> {
        self.setup.items.get(kind)
    }

    /// How `creature` behaves, unless it is a player.
    pub fn monster_kind(&self, creature: &Creature) -> Option<&MonsterKind> {
        self.setup.monsters.get(&creature.kind)
    }

    /// What `creature` fights with. It may be [you](Self::you).
    pub fn weapon_of(&self, creature: &Creature) -> Option<&Weapon> {
        self.setup.weapon(&creature.weapon)
    }

    /// What the item called `kind` does, if it is a potion.
    pub fn potion(&self, kind: &str) -> Option<&Potion> {
        match &self.item_kind(kind)?.class {
            ItemClass::Potion(potion) => Some(potion),
            _ => None,
        }
    }

    /// The potions that you carry.
    pub fn potions(&self) -> impl Iterator<Item = (Id, &Potion)> {
        self.you().inventory.iter().filter_map(|item| Some((item.id, self.potion(&item.kind)?)))
    }

    /// Whether an attack on `target` would be played now.
    pub fn can_attack(&self, target: &Creature) -> bool {
        let range = self.weapon_of(self.you()).map_or(0, |weapon| weapon.range);
        self.distance(target.pos()) <= range
            && target.is_alive()
            && !target.protected
            && self.terrain.line_of_sight(self.you().pos(), target.pos())
    }

    /// Whether `item` is close enough to pick up.
    pub fn can_reach(&self, item: &Item) -> bool {
        self.distance(item.pos()) <= self.setup.pick_up_range
    }

    /// Whether the inventory has room for another item.
    pub fn has_room(&self) -> bool {
        self.you().inventory.len() < self.setup.inventory_limit
    }

    /// The defence of what you wear in `slot`.
    pub fn defence_in(&self, slot: Slot) -> i32 {
        let worn = self.you().equipment.get(&slot).and_then(|item| self.item_kind(&item.kind));
        match worn.map(|kind| kind.class) {
            Some(ItemClass::Armour(armour)) => armour.defence,
            _ => 0,
        }
    }

    /// Whether the item called `kind` is armour with more defence, or a weapon with more mean
    /// damage, than what you have in its slot.
    pub fn is_upgrade(&self, kind: &str) -> bool {
        let damage = |weapon: &Weapon| weapon.mean_damage(self.you().level);
        match self.item_kind(kind).map(|kind| &kind.class) {
            Some(ItemClass::Armour(armour)) => armour.defence > self.defence_in(armour.slot),
            Some(ItemClass::Weapon(weapon)) => {
                damage(weapon) > self.weapon_of(self.you()).map_or(0.0, damage)
            }
            _ => false,
        }
    }

    /// The weapons and armour in your inventory.
    pub fn spare_gear(&self) -> impl Iterator<Item = &Carried> {
        self.you().inventory.iter().filter(|item| self.potion(&item.kind).is_none())
    }
}
