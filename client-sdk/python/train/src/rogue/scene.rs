//! What is known of a tick, borrowed from a round in this process or from a view that came over a
//! socket. Making a whole `View` for every agent would cost more than all the rest of a step.

use std::{borrow::Cow, iter};

use tenhertz_shared::{
    game::{Seat, Tick},
    rogue::{
        Body, Carried, Creature, Effect, EffectKind, Id, ItemKindId, MonsterKind, Pile, Pos,
        RogueFrame, Setup, Species, View, Weapon, World,
    },
};

use super::{
    features::{self, FIGURE_FEATURES},
    items::{Gear, Kinds},
    nearest::Layer,
};

/// What lies in a world, for all its agents to share. Each must look only inside its own window.
pub struct Scene {
    pub ticks_left: Tick,
    /// Only the living. These and the items are in id order.
    pub monsters: Layer<Target>,
    pub players: Layer<Target>,
    pub items: Layer<(Pos, Held)>,
    pub piles: Layer<Pile>,
}

/// What a player knows of itself.
pub struct Player<'a> {
    pub figure: Figure<'a>,
    pub revive_in: Tick,
    /// The total magnitude of each kind of potion at work.
    pub heal: i32,
    pub ward: i32,
    pub inventory: Cow<'a, [Held]>,
    pub gear: Gear,
}

pub type Held = Carried<ItemKindId>;

/// A creature, with its kind and weapon looked up.
pub struct Figure<'a> {
    pub id: Id,
    pub pos: Pos,
    pub hp: i32,
    pub max_hp: i32,
    pub level: i32,
    pub defence: i32,
    pub protected: bool,
    pub load: i64,
    pub banking: u32,
    /// `None` for a player.
    pub monster: Option<&'a MonsterKind>,
    pub weapon: &'a Weapon,
}

/// A living creature, with its features worked out once for all who see it.
pub struct Target {
    pub id: Id,
    pub pos: Pos,
    pub protected: bool,
    pub load: i64,
    pub banking: u32,
    pub features: [f32; FIGURE_FEATURES],
}

impl Scene {
    pub fn of_frame(frame: &RogueFrame) -> Self {
        let world = frame.world();
        let creatures = frame.creatures().iter().map(|body| Figure::of_body(body, world));
        let items = frame.items().iter().map(|it| (it.pos, Held::new(it.id, it.kind))).collect();
        Self::new(frame.ticks_left(), creatures, items, frame.piles())
    }

    /// `None` if the view names a kind that `setup` lacks.
    pub fn of_view(view: &View, setup: &Setup) -> Option<Self> {
        let creatures = view.creatures.iter().map(|it| Figure::of_creature(it, setup));
        let creatures = creatures.collect::<Option<Vec<_>>>()?.into_iter();
        let items = view.items.iter().map(|it| Some((it.pos(), held(it.id, &it.kind, setup)?)));
        Some(Self::new(view.ticks_left, creatures, items.collect::<Option<_>>()?, &view.piles))
    }

    fn new<'a>(
        ticks_left: Tick,
        creatures: impl ExactSizeIterator<Item = Figure<'a>>,
        items: Vec<(Pos, Held)>,
        piles: &[Pile],
    ) -> Self {
        let [mut monsters, mut players] = [(); 2].map(|()| Vec::with_capacity(creatures.len()));
        for figure in creatures.filter(|figure| figure.hp > 0) {
            let Figure { id, pos, protected, load, banking, .. } = figure;
            let list = if figure.monster.is_some() { &mut monsters } else { &mut players };
            let features = features::figure(&figure);
            list.push(Target { id, pos, protected, load, banking, features });
        }
        Self {
            ticks_left,
            monsters: Layer::new(monsters, |it| it.pos),
            players: Layer::new(players, |it| it.pos),
            items: Layer::new(items, |it| it.0),
            piles: Layer::new(piles.to_vec(), Pile::pos),
        }
    }
}

impl<'a> Player<'a> {
    pub fn of_frame(frame: &'a RogueFrame, seat: Seat, kinds: &Kinds) -> Self {
        let state = &frame.players()[seat.index()];
        let equipped = state.kit.equipment().map(|(_, it)| it.kind);
        let [heal, ward] = magnitudes(frame.effects(seat));
        Self {
            figure: Figure::of_body(&state.body, frame.world()),
            revive_in: state.revive_in,
            heal,
            ward,
            inventory: state.kit.inventory().into(),
            gear: kinds.gear(iter::once(state.body.weapon).chain(equipped)),
        }
    }

    /// `None` if the view names a kind that `setup` lacks.
    pub fn of_view(View { you, .. }: &View, setup: &'a Setup, kinds: &Kinds) -> Option<Self> {
        let equipped = iter::once(&you.weapon).chain(you.equipment.values().map(|it| &it.kind));
        let equipped = equipped.map(|name| kind_id(name, setup)).collect::<Option<Vec<_>>>()?;
        let inventory = you.inventory.iter().map(|it| held(it.id, &it.kind, setup));
        let [heal, ward] = magnitudes(you.effects.iter().copied());
        Some(Self {
            figure: Figure::of_creature(you, setup)?,
            revive_in: you.revive_in,
            heal,
            ward,
            inventory: inventory.collect::<Option<_>>()?,
            gear: kinds.gear(equipped.into_iter()),
        })
    }
}

impl<'a> Figure<'a> {
    fn of_body(body: &Body, world: &'a World) -> Self {
        let &Body { id, pos, hp, max_hp, level, defence, protected, load, banking, .. } = body;
        let monster = match body.species {
            Species::Monster(kind) => Some(world.monster(kind).1),
            Species::Player(_) => None,
        };
        let weapon = world.item(body.weapon).1.weapon().expect("only weapons are wielded");
        Self { id, pos, hp, max_hp, level, defence, protected, load, banking, monster, weapon }
    }

    fn of_creature(it: &Creature, setup: &'a Setup) -> Option<Self> {
        let &Creature { id, hp, max_hp, level, defence, protected, load, banking, .. } = it;
        let (pos, weapon) = (it.pos(), setup.weapon(&it.weapon)?);
        let monster = setup.monsters.get(&it.kind);
        Some(Self {
            id,
            pos,
            hp,
            max_hp,
            level,
            defence,
            protected,
            load,
            banking,
            monster,
            weapon,
        })
    }
}

/// Of the potions that heal, and of those that ward.
fn magnitudes(effects: impl Iterator<Item = Effect>) -> [i32; 2] {
    effects.fold([0, 0], |[heal, ward], it| match it.effect {
        EffectKind::Heal => [heal + it.magnitude, ward],
        EffectKind::Ward => [heal, ward + it.magnitude],
        _ => [heal, ward],
    })
}

fn held(id: Id, kind: &str, setup: &Setup) -> Option<Held> {
    Some(Held::new(id, kind_id(kind, setup)?))
}

fn kind_id(name: &str, setup: &Setup) -> Option<ItemKindId> {
    Some(ItemKindId(setup.items.keys().position(|known| known == name)? as u16))
}
