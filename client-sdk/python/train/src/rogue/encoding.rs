//! Rogue as numbers: a scene becomes an observation, and a menu of the actions that it numbers.
//!
//! This is the only such encoding, for training and for play on a server alike. The features are
//! listed in `docs/training.md`. Trained policies depend on every one of them.

use std::array;

use tenhertz_shared::rogue::{Action, Dir, Pos, Setup, Terrain, Window};

use super::{
    features::{Cursor, FIGURE_FEATURES, damage, flag, offset, scale_all},
    items::{KIND_FEATURES, Kinds},
    menu::{self, Menu},
    scene::{Figure, Held, Player, Scene, Target},
    shrines::{self, Shrines},
};

const TERRAIN_RADIUS: i32 = 5;
pub const MONSTERS: usize = 8;
pub const PLAYERS: usize = 4;
pub const ITEMS: usize = 6;
/// No item is offered for picking up beyond these, so that all can be seen.
pub const CARRIED: usize = 12;

const YOU_FEATURES: usize = 16;
const TERRAIN_SIDE: usize = 2 * TERRAIN_RADIUS as usize + 1;
const CREATURE_FEATURES: usize = 3 + FIGURE_FEATURES;
const ITEM_FEATURES: usize = 2 + KIND_FEATURES;

/// The parts of an observation, in order: name, rows and columns. Shrines has more after these.
pub const PARTS: [(&str, usize, usize); 6] = [
    ("you", 1, YOU_FEATURES),
    ("terrain", TERRAIN_SIDE, TERRAIN_SIDE),
    ("monsters", MONSTERS, CREATURE_FEATURES),
    ("players", PLAYERS, CREATURE_FEATURES),
    ("items", ITEMS, ITEM_FEATURES),
    ("inventory", CARRIED, KIND_FEATURES),
];

/// What stays fixed in a round.
pub struct Encoder {
    pub setup: Setup,
    pub kinds: Kinds,
    terrain: Terrain,
    /// The rows of the map as flags, with a border, so that a player's surroundings are copies.
    walkable: Vec<Vec<f32>>,
    shrines: Option<Shrines>,
}

impl Encoder {
    pub fn new(setup: Setup, terrain: Terrain) -> Self {
        let bordered = |length| -TERRAIN_RADIUS..length + TERRAIN_RADIUS;
        let row = |y| {
            bordered(terrain.width()).map(|x| flag(terrain.is_walkable(Pos::new(x, y)))).collect()
        };
        let walkable = bordered(terrain.height()).map(row).collect();
        let shrines = setup.bank_ticks.map(|ticks| Shrines::new(&terrain, ticks));
        Self { kinds: Kinds::new(&setup), setup, terrain, walkable, shrines }
    }

    /// The length of an observation.
    pub fn features(&self) -> usize {
        let more = self.shrines.iter().flat_map(|_| &shrines::PARTS);
        PARTS.iter().chain(more).map(|(_, rows, columns)| rows * columns).sum()
    }

    pub fn is_on_map(&self, pos: Pos) -> bool {
        self.terrain.index(pos).is_some()
    }

    /// Writes over all of `out` and `menu`.
    pub fn encode(&self, scene: &Scene, player: &Player, out: &mut [f32], menu: &mut Menu) {
        let you = &player.figure;
        let window = self.terrain.window(you.pos);
        let monsters = scene.monsters.nearest::<MONSTERS>(you.pos, window);
        let players = other_players(scene, you, window);
        let items = scene.items.nearest::<ITEMS>(you.pos, window);

        out.fill(0.0);
        menu.clear();
        let out = &mut Cursor(out);
        out.rows(1)[0] = self.you(scene, player);
        self.surroundings(you.pos, out, menu);
        self.creatures(you, &monsters, menu::ATTACK_MONSTER, out, menu);
        self.creatures(you, &players, menu::ATTACK_PLAYER, out, menu);
        self.items(player, &items, out, menu);
        self.inventory(player, out, menu);
        if let Some(shrines) = &self.shrines {
            shrines.encode(scene, you, window, &players, out);
        }
        if you.hp <= 0 {
            menu.clear();
        }
    }

    fn you(&self, scene: &Scene, player: &Player) -> [f32; YOU_FEATURES] {
        let (you, Pos { x, y }, setup) = (&player.figure, player.figure.pos, &self.setup);
        let town = setup.town.unwrap_or(you.pos);
        scale_all([
            (x, setup.width),
            (y, setup.height),
            (town.x - x, setup.width),
            (town.y - y, setup.height),
            (self.terrain.danger(you.pos).into(), 9),
            (you.hp, you.max_hp),
            ((you.hp > 0).into(), 1),
            (you.protected.into(), 1),
            damage(you.weapon, you.level),
            (you.weapon.range, 10),
            (you.defence, 100),
            (player.heal, 100),
            (player.ward, 100),
            (player.inventory.len() as i32, CARRIED as i32),
            (player.revive_in as i32, setup.revive_ticks as i32),
            (scene.ticks_left as i32, setup.round_ticks as i32),
        ])
    }

    fn surroundings(&self, pos: Pos, out: &mut Cursor, menu: &mut Menu) {
        let rows = out.rows::<TERRAIN_SIDE>(TERRAIN_SIDE);
        for (row, flags) in rows.iter_mut().zip(&self.walkable[pos.y as usize..]) {
            row.copy_from_slice(&flags[pos.x as usize..][..TERRAIN_SIDE]);
        }
        for (number, dir) in (menu::STEP..).zip(Dir::ALL) {
            menu.set(number, Action::Step { dir }, self.terrain.is_walkable(pos.step(dir)));
        }
    }

    fn creatures<const N: usize>(
        &self,
        you: &Figure,
        others: &[Option<&Target>; N],
        first_attack: usize,
        out: &mut Cursor,
        menu: &mut Menu,
    ) {
        let rows = out.rows::<CREATURE_FEATURES>(N);
        for (index, other) in others.iter().map_while(|&it| it).enumerate() {
            let [used, dx, dy, features @ ..] = &mut rows[index];
            (*used, [*dx, *dy], *features) = (1.0, offset(you.pos, other.pos), other.features);
            let is_legal = you.pos.distance(other.pos) <= you.weapon.range
                && !other.protected
                && self.terrain.line_of_sight(you.pos, other.pos);
            menu.set(first_attack + index, Action::Attack { target: other.id }, is_legal);
        }
    }

    fn items(
        &self,
        player: &Player,
        items: &[Option<&(Pos, Held)>; ITEMS],
        out: &mut Cursor,
        menu: &mut Menu,
    ) {
        let has_room = player.inventory.len() < CARRIED.min(self.setup.inventory_limit);
        let (here, rows) = (player.figure.pos, out.rows::<ITEM_FEATURES>(ITEMS));
        for (index, &(pos, item)) in items.iter().map_while(|&it| it).enumerate() {
            let [dx, dy, features @ ..] = &mut rows[index];
            [*dx, *dy] = offset(here, pos);
            self.kinds.get(item.kind).write(&player.gear, features);
            let is_legal = has_room && here.distance(pos) <= 1;
            menu.set(menu::PICK_UP + index, Action::PickUp { item: item.id }, is_legal);
        }
    }

    fn inventory(&self, player: &Player, out: &mut Cursor, menu: &mut Menu) {
        let rows = out.rows(CARRIED);
        for (index, held) in player.inventory.iter().take(CARRIED).enumerate() {
            let (item, kind) = (held.id, self.kinds.get(held.kind));
            kind.write(&player.gear, &mut rows[index]);
            let used =
                if kind.is_potion() { Action::Drink { item } } else { Action::Equip { item } };
            menu.set(menu::USE + index, used, true);
            menu.set(menu::DROP + index, Action::Drop { item }, true);
        }
    }
}

/// A scene that agents share holds each of them too, so this looks for one more.
fn other_players<'a>(
    scene: &'a Scene,
    you: &Figure,
    window: Window,
) -> [Option<&'a Target>; PLAYERS] {
    let nearest = scene.players.nearest::<{ PLAYERS + 1 }>(you.pos, window);
    let mut others = nearest.into_iter().flatten().filter(|other| other.id != you.id);
    array::from_fn(|_| others.next())
}
