//! Rogue as numbers: a scene becomes an observation, and a menu of the actions that it numbers.
//!
//! This is the only such encoding, for training and for play on a server alike. The features are
//! listed in `docs/training.md`. Each lies between -1 and 1.

use tenhertz_shared::rogue::{
    Action, Behaviour, Dir, EffectKind, ItemClass, ItemKind, Pos, Setup, Terrain, VIEW_HEIGHT,
    Weapon,
};

use crate::scene::{Figure, Held, Scene};

const TERRAIN_RADIUS: i32 = 5;
const MONSTERS: usize = 8;
const PLAYERS: usize = 4;
const ITEMS: usize = 6;
/// No item is offered for picking up beyond these, so that all can be seen.
const CARRIED: usize = 12;

const YOU_FEATURES: usize = 16;
const TERRAIN_SIDE: usize = 2 * TERRAIN_RADIUS as usize + 1;
const CREATURE_FEATURES: usize = 12;
const KIND_FEATURES: usize = 7;
const ITEM_FEATURES: usize = 2 + KIND_FEATURES;

/// The parts of an observation, in order: name, rows and columns.
pub const PARTS: [(&str, usize, usize); 6] = [
    ("you", 1, YOU_FEATURES),
    ("terrain", TERRAIN_SIDE, TERRAIN_SIDE),
    ("monsters", MONSTERS, CREATURE_FEATURES),
    ("players", PLAYERS, CREATURE_FEATURES),
    ("items", ITEMS, ITEM_FEATURES),
    ("inventory", CARRIED, KIND_FEATURES),
];

/// The groups of actions, in order: name and count.
pub const ACTION_GROUPS: [(&str, usize); 7] = [
    ("wait", 1),
    ("step", Dir::ALL.len()),
    ("attack_monster", MONSTERS),
    ("attack_player", PLAYERS),
    ("pick_up", ITEMS),
    ("use", CARRIED),
    ("drop", CARRIED),
];

/// The action that each number stands for, or `None` where the rules would refuse it.
pub type Menu = Vec<Option<Action>>;

pub struct Encoder {
    pub setup: Setup,
    pub terrain: Terrain,
}

impl Encoder {
    /// Appends the observation to `out`, and replaces the contents of `menu`.
    pub fn encode(&self, scene: &Scene, out: &mut Vec<f32>, menu: &mut Menu) {
        let you = &scene.you;
        let mut monsters = Nearest::<_, MONSTERS>::new();
        let mut players = Nearest::<_, PLAYERS>::new();
        for other in scene.creatures.iter().filter(|other| other.hp > 0) {
            match other.monster {
                Some(_) => monsters.offer(you.pos.distance(other.pos), other),
                None => players.offer(you.pos.distance(other.pos), other),
            }
        }
        let mut items = Nearest::<_, ITEMS>::new();
        for item in &scene.items {
            items.offer(you.pos.distance(item.0), item);
        }
        let creatures = || monsters.rows().chain(players.rows());
        let carried = || (0..CARRIED).map(|index| scene.inventory.get(index));

        out.extend(self.you(scene));
        self.surroundings(you.pos, out);
        for other in creatures() {
            out.extend(other.map_or([0.0; CREATURE_FEATURES], |other| creature(you, other)));
        }
        for item in items.rows() {
            out.extend(item.map_or([0.0; 2], |(pos, _)| offset(you.pos, *pos)));
            out.extend(item.map_or([0.0; KIND_FEATURES], |(_, item)| kind(scene, item.kind)));
        }
        for item in carried() {
            out.extend(item.map_or([0.0; KIND_FEATURES], |item| kind(scene, item.kind)));
        }

        let has_room = scene.inventory.len() < CARRIED.min(self.setup.inventory_limit);
        let step =
            |dir| self.terrain.is_walkable(you.pos.step(dir)).then_some(Action::Step { dir });
        menu.clear();
        menu.push(Some(Action::Wait));
        menu.extend(Dir::ALL.map(step));
        menu.extend(creatures().map(|other| self.attack(you, other?)));
        menu.extend(items.rows().map(|item| pick_up(you, item.filter(|_| has_room)?)));
        menu.extend(carried().map(|item| item.map(use_item)));
        menu.extend(carried().map(|item| Some(Action::Drop { item: item?.id })));
        if you.hp <= 0 {
            menu[1..].fill(None);
        }
    }

    fn you(&self, scene: &Scene) -> [f32; YOU_FEATURES] {
        let (you, Pos { x, y }, setup) = (&scene.you, scene.you.pos, &self.setup);
        let town = setup.town.unwrap_or(you.pos);
        let effect = |kind| {
            let active = scene.effects.iter().filter(|effect| effect.effect == kind);
            scale(active.map(|effect| effect.magnitude).sum(), 100)
        };
        [
            scale(x, setup.width),
            scale(y, setup.height),
            scale(town.x - x, setup.width),
            scale(town.y - y, setup.height),
            scale(self.terrain.danger(you.pos).into(), 9),
            scale(you.hp, you.max_hp),
            flag(you.hp > 0),
            flag(you.protected),
            damage(you.weapon, you.level),
            scale(you.weapon.range, 10),
            scale(you.defence, 100),
            effect(EffectKind::Heal),
            effect(EffectKind::Ward),
            scale(scene.inventory.len() as i32, CARRIED as i32),
            scale(scene.revive_in as i32, setup.revive_ticks as i32),
            scale(scene.ticks_left as i32, setup.round_ticks as i32),
        ]
    }

    fn surroundings(&self, centre: Pos, out: &mut Vec<f32>) {
        let around = |middle| middle - TERRAIN_RADIUS..middle + TERRAIN_RADIUS + 1;
        for y in around(centre.y) {
            out.extend(around(centre.x).map(|x| flag(self.terrain.is_walkable(Pos::new(x, y)))));
        }
    }

    fn attack(&self, you: &Figure, other: &Figure) -> Option<Action> {
        let in_range = you.pos.distance(other.pos) <= you.weapon.range;
        (in_range && !other.protected && self.terrain.line_of_sight(you.pos, other.pos))
            .then_some(Action::Attack { target: other.id })
    }
}

fn pick_up(you: &Figure, (pos, item): &(Pos, Held)) -> Option<Action> {
    (you.pos.distance(*pos) <= 1).then_some(Action::PickUp { item: item.id })
}

fn use_item(item: &Held) -> Action {
    match item.kind.slot() {
        Some(_) => Action::Equip { item: item.id },
        None => Action::Drink { item: item.id },
    }
}

fn creature(you: &Figure, other: &Figure) -> [f32; CREATURE_FEATURES] {
    let [dx, dy] = offset(you.pos, other.pos);
    let behaviour = other.monster.map(|kind| kind.behaviour);
    [
        1.0,
        dx,
        dy,
        scale(other.hp, 500),
        scale(other.hp, other.max_hp),
        scale(other.level, 50),
        damage(other.weapon, other.level),
        scale(other.weapon.range, 10),
        scale(other.defence, 100),
        other.monster.map_or(1.0, |kind| scale(1, kind.attack_ticks as i32)),
        flag(matches!(behaviour, Some(Behaviour::Grazer | Behaviour::Timid))),
        flag(other.protected),
    ]
}

/// An item's class as three flags, whether it wards, its power, its gain on what you have in its
/// slot, and its range.
fn kind(scene: &Scene, kind: &ItemKind) -> [f32; KIND_FEATURES] {
    let you = &scene.you;
    match kind.class {
        ItemClass::Weapon(weapon) => {
            let power = damage(&weapon, you.level);
            let gain = power - damage(you.weapon, you.level);
            [1.0, 0.0, 0.0, 0.0, power, gain, scale(weapon.range, 10)]
        }
        ItemClass::Armour(armour) => {
            let worn = scene.equipment.iter().find_map(|item| match item.kind.class {
                ItemClass::Armour(worn) if worn.slot == armour.slot => Some(worn.defence),
                _ => None,
            });
            let gain = armour.defence - worn.unwrap_or(0);
            [0.0, 1.0, 0.0, 0.0, scale(armour.defence, 20), scale(gain, 20), 0.0]
        }
        ItemClass::Potion(potion) if potion.effect == EffectKind::Ward => {
            [0.0, 0.0, 1.0, 1.0, scale(potion.magnitude, 100), 0.0, 0.0]
        }
        ItemClass::Potion(potion) => {
            let healing = potion.magnitude.saturating_mul(potion.ticks as i32);
            [0.0, 0.0, 1.0, 0.0, scale(healing, you.max_hp), 0.0, 0.0]
        }
        _ => [0.0; KIND_FEATURES],
    }
}

fn scale(value: i32, full: i32) -> f32 {
    (value as f32 / full.max(1) as f32).clamp(-1.0, 1.0)
}

fn flag(on: bool) -> f32 {
    f32::from(u8::from(on))
}

fn damage(weapon: &Weapon, level: i32) -> f32 {
    (weapon.mean_damage(level) as f32 / 50.0).clamp(0.0, 1.0)
}

/// Both axes have one scale, so that a policy sees directions undistorted.
fn offset(from: Pos, to: Pos) -> [f32; 2] {
    [scale(to.x - from.x, VIEW_HEIGHT), scale(to.y - from.y, VIEW_HEIGHT)]
}

/// The `N` nearest of all that are offered, nearest first. Of two equally near, the earlier leads.
struct Nearest<'a, T, const N: usize>([(i32, Option<&'a T>); N]);

impl<'a, T, const N: usize> Nearest<'a, T, N> {
    fn new() -> Self {
        Self([(i32::MAX, None); N])
    }

    fn offer(&mut self, distance: i32, thing: &'a T) {
        let mut place = N;
        while place > 0 && distance < self.0[place - 1].0 {
            place -= 1;
            if place + 1 < N {
                self.0[place + 1] = self.0[place];
            }
        }
        if place < N {
            self.0[place] = (distance, Some(thing));
        }
    }

    /// Always `N` rows, the unfilled ones last.
    fn rows(&self) -> impl Iterator<Item = Option<&'a T>> {
        self.0.iter().map(|(_, thing)| *thing)
    }
}
