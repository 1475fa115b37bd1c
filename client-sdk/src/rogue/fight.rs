//! What to expect of a fight, worked out from the numbers in `setup`.

use super::{Behaviour, Creature, EffectKind, Weapon, World, hit_chance};

/// The mean course of a fight in which you and one creature stand and strike until it is dead.
///
/// It leaves out the walk, other creatures, and any healing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FightEstimate {
    /// How long you need to kill it.
    pub ticks: f64,
    /// The hit points that it takes from you in that time. If you have fewer, you would lose.
    pub damage: f64,
    /// What you would gain. For a player this is its load, or in `classic` the points for a first
    /// kill of another account's bot.
    pub points: f64,
}

/// The mean damage of one attack, misses included.
pub(crate) fn damage_rate(weapon: &Weapon, level: i32, defence: i32) -> f64 {
    hit_chance(weapon.accuracy, defence) * weapon.mean_damage(level)
}

impl World {
    /// What to expect of fighting `creature` as you both are now.
    pub fn estimate_fight(&self, creature: &Creature) -> FightEstimate {
        let (you, setup) = (self.you(), self.setup());
        let ours = self.weapon_of(you).map_or(0.0, |w| damage_rate(w, you.level, creature.defence));
        let ticks = f64::from(creature.hp) / ours.max(0.1);
        let whole = (setup.points.monster_level * i64::from(creature.level)) as f64;
        let points = match (creature.is_player(), setup.bank_ticks) {
            (true, _) => (setup.points.player + creature.load) as f64,
            (false, None) => whole,
            // The points are split by damage, and others may have dealt some.
            (false, Some(_)) => whole * f64::from(creature.hp) / f64::from(creature.max_hp),
        };
        FightEstimate { ticks, damage: ticks * self.threat(creature), points }
    }

    /// The hit points that `creature` takes from you on each tick, once it is in range.
    pub(crate) fn threat(&self, creature: &Creature) -> f64 {
        let (kind, Some(weapon)) = (self.monster_kind(creature), self.weapon_of(creature)) else {
            return 0.0;
        };
        if kind.is_some_and(|kind| kind.behaviour == Behaviour::Timid) {
            return 0.0;
        }
        let wards = self.you().effects.iter().filter(|effect| effect.effect == EffectKind::Ward);
        let let_through: f64 = wards.map(|ward| 1.0 - f64::from(ward.magnitude) / 100.0).product();
        let attack_ticks = kind.map_or(1, |kind| kind.attack_ticks);
        damage_rate(weapon, creature.level, self.you().defence) * let_through / attack_ticks as f64
    }
}
