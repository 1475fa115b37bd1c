//! Reads the monster and item tables: JSON objects of kinds by name, as `setup` shows them.
//!
//! Every number is held to a range, so that no table can make the rules overflow or stall.

use std::{collections::BTreeMap, fmt::Display, ops::RangeInclusive};

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    UNARMED,
    fault::{Fault, Faults, Part, Report, place_of},
    json,
    survey::MAX_DANGER,
};
use crate::rogue::{
    ITEM_SPRITES, ItemClass, ItemKind, MONSTER_SPRITES, MonsterKind, PLAYER_KIND, Slot,
};

const MAX_KINDS: usize = 500;
const MAX_NAME_CHARS: usize = 40;
const MAX_WEIGHT: u32 = 1_000_000;
/// No attack or pursuit starts further off, so a player can always see its attacker.
const MAX_RANGE: i32 = 15;

pub(super) fn items(
    text: &str,
    warnings: &mut Vec<Fault>,
) -> Result<BTreeMap<String, ItemKind>, Faults> {
    let items = table(text, Part::Items, warnings, check_item)?;
    if items.get(UNARMED).and_then(ItemKind::weapon).is_none() {
        let message = format_args!("there must be a weapon `{UNARMED}`, which players start with");
        return Err(Report::new(Part::Items).fatal((1, 1), message));
    }
    Ok(items)
}

pub(super) fn monsters(
    text: &str,
    items: &BTreeMap<String, ItemKind>,
    warnings: &mut Vec<Fault>,
) -> Result<BTreeMap<String, MonsterKind>, Faults> {
    table(text, Part::Monsters, warnings, |kind: &MonsterKind| {
        if items.get(&kind.weapon).and_then(ItemKind::weapon).is_none() {
            return Err(format!("the item table has no weapon {:?}", kind.weapon));
        }
        sprite(&kind.sprite, MONSTER_SPRITES)?;
        within("the lowest level", kind.levels[0], 1..=1_000)?;
        within("the highest level", kind.levels[1], kind.levels[0]..=1_000)?;
        within("hp", kind.hp, 1..=100_000)?;
        within("hp_per_level", kind.hp_per_level, 0..=10_000)?;
        within("defence", kind.defence, 0..=10_000)?;
        within("sight", kind.sight, 0..=MAX_RANGE)?;
        within("step_ticks", kind.step_ticks, 1..=100)?;
        within("attack_ticks", kind.attack_ticks, 1..=100)?;
        within("weight", kind.weight, 0..=MAX_WEIGHT)
    })
}

fn check_item(kind: &ItemKind) -> Result<(), String> {
    sprite(&kind.sprite, ITEM_SPRITES)?;
    within("the least danger", kind.danger[0], 0..=MAX_DANGER)?;
    within("the greatest danger", kind.danger[1], kind.danger[0]..=MAX_DANGER)?;
    within("weight", kind.weight, 0..=MAX_WEIGHT)?;
    match kind.class {
        ItemClass::Weapon(weapon) => {
            within("dice", weapon.dice, 1..=100)?;
            within("sides", weapon.sides, 1..=1_000)?;
            within("plus", weapon.plus, 0..=10_000)?;
            within("accuracy", weapon.accuracy, 1..=10_000)?;
            within("range", weapon.range, 1..=MAX_RANGE)
        }
        ItemClass::Armour(armour) if armour.slot == Slot::Weapon => {
            Err("armour cannot go in the `weapon` slot".into())
        }
        ItemClass::Armour(armour) => within("defence", armour.defence, 0..=10_000),
        ItemClass::Potion(potion) => {
            within("magnitude", potion.magnitude, 1..=100)?;
            within("ticks", potion.ticks, 1..=10_000)
        }
    }
}

fn table<Kind: Serialize + DeserializeOwned + JsonSchema>(
    text: &str,
    part: Part,
    warnings: &mut Vec<Fault>,
    check: impl Fn(&Kind) -> Result<(), String>,
) -> Result<BTreeMap<String, Kind>, Faults> {
    let (mut report, mut ignored) = (Report::new(part), Report::new(part));
    let entries = match json::entries(text) {
        Ok(entries) => entries,
        Err(error) => {
            let (place, message) = json::syntax_fault(text, &error);
            return Err(report.fatal(place, message));
        }
    };
    if entries.len() > MAX_KINDS {
        return Err(report.fatal((1, 1), format_args!("a table has at most {MAX_KINDS} kinds")));
    }
    let mut kinds = BTreeMap::new();
    for (name, entry) in entries {
        let kind = check_name(&name, kinds.contains_key(&name))
            .and_then(|()| json::kind(entry))
            .and_then(|kind| check(&kind).map(|()| kind));
        match kind {
            Ok(kind) => {
                for (field, value) in json::unknown_fields(entry, &kind).iter().take(ignored.room())
                {
                    let field: String = field.chars().take(MAX_NAME_CHARS).collect();
                    let message = format_args!("{name:?}: the unknown field {field:?} is ignored");
                    ignored.add(place_of(value.get(), text), message);
                }
                kinds.insert(name, kind);
            }
            Err(cause) => {
                report.add(place_of(entry.get(), text), format_args!("{name:?}: {cause}"))
            }
        }
    }
    warnings.extend(ignored.into_warnings());
    report.finish(kinds)
}

fn check_name(name: &str, taken: bool) -> Result<(), String> {
    if taken {
        return Err("an earlier kind has this name".into());
    }
    if name == PLAYER_KIND {
        return Err("this name is the players' own; choose another".into());
    }
    if name.contains(char::is_control) {
        return Err("a name cannot hold a tab, a line break or another control character".into());
    }
    within("the length of a name", name.chars().count(), 1..=MAX_NAME_CHARS)
}

fn sprite(name: &str, sprites: &[&str]) -> Result<(), String> {
    if sprites.contains(&name) {
        return Ok(());
    }
    Err(format!("there is no sprite {name:?}; use one of {}", sprites.join(", ")))
}

fn within<T: PartialOrd + Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{what} must be from {} to {}, not {value}", range.start(), range.end()))
}
