//! What one player knows of a tick, borrowed from a round in this process or from a view that came
//! over a socket. Making a whole `View` for every agent would cost more than all the rest of a step.

use tenhertz_shared::{
    game::{Seat, Tick},
    rogue::{
        Body, Carried, Creature, Effect, Id, ItemKind, ItemKindId, MonsterKind, Pos, RogueFrame,
        Setup, Species, View, Weapon,
    },
};

pub struct Scene<'a> {
    pub ticks_left: Tick,
    pub you: Figure<'a>,
    pub revive_in: Tick,
    pub effects: Vec<Effect>,
    pub inventory: Vec<Held<'a>>,
    pub equipment: Vec<Held<'a>>,
    /// The others in the window, in id order.
    pub creatures: Vec<Figure<'a>>,
    /// In id order.
    pub items: Vec<(Pos, Held<'a>)>,
}

/// An item, with its kind looked up.
pub struct Held<'a> {
    pub id: Id,
    pub kind: &'a ItemKind,
}

/// A creature, with its kind and weapon looked up.
pub struct Figure<'a> {
    pub id: Id,
    pub pos: Pos,
    pub hp: i32,
    pub max_hp: i32,
    pub level: i32,
    pub defence: i32,
    pub protected: bool,
    /// `None` for a player.
    pub monster: Option<&'a MonsterKind>,
    pub weapon: &'a Weapon,
}

impl<'a> Scene<'a> {
    /// `None` if the seat has not been dealt.
    pub fn of_frame(frame: &'a RogueFrame, seat: Seat) -> Option<Self> {
        let (world, player, window) = (frame.world(), frame.player(seat)?, frame.window(seat)?);
        let held = |id, kind: ItemKindId| Held { id, kind: world.item(kind).1 };
        let figure = |body: &Body| {
            let &Body { id, pos, hp, max_hp, level, defence, protected, .. } = body;
            let monster = match body.species {
                Species::Monster(kind) => Some(world.monster(kind).1),
                Species::Player(_) => None,
            };
            let weapon = world.item(body.weapon).1.weapon().expect("only weapons are wielded");
            Figure { id, pos, hp, max_hp, level, defence, protected, monster, weapon }
        };
        let others = frame.creatures_in(window).filter(|body| body.id != player.body.id);
        Some(Self {
            ticks_left: frame.ticks_left(),
            you: figure(&player.body),
            revive_in: player.revive_in,
            effects: frame.effects(seat).collect(),
            inventory: player.kit.inventory().iter().map(|it| held(it.id, it.kind)).collect(),
            equipment: player.kit.equipment().map(|(_, it)| held(it.id, it.kind)).collect(),
            creatures: gather(others.map(figure)),
            items: gather(frame.items_in(window).map(|it| (it.pos, held(it.id, it.kind)))),
        })
    }

    /// `None` if the view names a kind that `setup` lacks.
    pub fn of_view(view: &View, setup: &'a Setup) -> Option<Self> {
        let held = |id, kind: &str| Some(Held { id, kind: setup.items.get(kind)? });
        let carried = |item: &Carried| held(item.id, &item.kind);
        let figure = |creature: &Creature| {
            let &Creature { id, hp, max_hp, level, defence, protected, .. } = creature;
            let (pos, weapon) = (creature.pos(), setup.weapon(&creature.weapon)?);
            let monster = setup.monsters.get(&creature.kind);
            Some(Figure { id, pos, hp, max_hp, level, defence, protected, monster, weapon })
        };
        let items = view.items.iter().map(|it| Some((it.pos(), held(it.id, &it.kind)?)));
        Some(Self {
            ticks_left: view.ticks_left,
            you: figure(&view.you)?,
            revive_in: view.you.revive_in,
            effects: view.you.effects.clone(),
            inventory: view.you.inventory.iter().map(carried).collect::<Option<_>>()?,
            equipment: view.you.equipment.values().map(carried).collect::<Option<_>>()?,
            creatures: view.creatures.iter().map(figure).collect::<Option<_>>()?,
            items: items.collect::<Option<_>>()?,
        })
    }
}

/// Collects into room enough for a crowded window.
fn gather<T>(things: impl Iterator<Item = T>) -> Vec<T> {
    let mut all = Vec::with_capacity(128);
    all.extend(things);
    all
}
