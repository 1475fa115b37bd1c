//! Turns `monsters.txt`, `weapons.txt` and `armour.txt` into monster and item tables of ours.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tenhertz_shared::rogue::UNARMED;

use super::{
    Problems, TextFile,
    entries::{Entry, entries},
    sprites,
};

/// Rogue Cloud's name for our `fists`.
const BARE_HANDS: &str = "Bare Hands";

/// The weights that all weapons, all armour and all potions share, as in Rogue Cloud.
const SHARES: [usize; 3] = [40_000, 40_000, 20_000];

/// A table of ours in the making.
pub(super) struct Table {
    /// The file to blame for a fault of the whole table.
    file: String,
    /// Each kind's name, its JSON, and the `FILE:LINE` that it came from.
    kinds: Vec<(String, Value, String)>,
}

impl Table {
    fn new(file: &TextFile) -> Self {
        Self { file: file.name.clone(), kinds: Vec::new() }
    }

    /// Names may repeat in Rogue Cloud, but here they are keys, so a repeat gets a number.
    fn add(&mut self, name: &str, kind: Value, origin: String) {
        let mut unique = name.to_owned();
        for number in 2.. {
            if self.kinds.iter().all(|(known, ..)| *known != unique) {
                break;
            }
            unique = format!("{name} {number}");
        }
        self.kinds.push((unique, kind, origin));
    }

    /// One kind to a line, from line 2.
    pub(super) fn json(&self) -> String {
        let lines = self.kinds.iter().map(|(name, kind, _)| format!("{}:{kind}", json!(name)));
        format!("{{\n{}\n}}", lines.collect::<Vec<_>>().join(",\n"))
    }

    /// Where that line of the JSON came from.
    pub(super) fn origin(&self, line: usize) -> &str {
        self.kinds.get(line.wrapping_sub(2)).map_or(&self.file, |(_, _, origin)| origin)
    }
}

pub(super) fn monsters(file: &TextFile) -> Result<Table, Problems> {
    let mut table = Table::new(file);
    let entries = entries(file, ["min level", "max level", "sprite", "weight"])?;
    // Rogue Cloud's kinds have no behaviour, so the weak are made meek and the rest take turns.
    let mut fierce = ["guard", "hunter", "sentry", "hunter"].into_iter().cycle();
    for Entry { origin, name, numbers: [min, max, _, weight], .. } in entries {
        // Its greatest level is one past the last.
        let highest = if max > min { max - 1 } else { max };
        let behaviour = match highest {
            ..=1 => Some("timid"),
            2 => Some("grazer"),
            _ => fierce.next(),
        };
        let kind = json!({
            "sprite": sprites::monster(&name, min), "behaviour": behaviour, "levels": [min, highest],
            "hp": 15, "hp_per_level": 2, "weapon": UNARMED, "defence": 0, "sight": 7,
            "step_ticks": 2, "attack_ticks": 2, "weight": weight,
        });
        table.add(&name, kind, origin);
    }
    Ok(table)
}

pub(super) fn items(weapons: &TextFile, armour: &TextFile) -> Result<Table, Problems> {
    let mut table = Table::new(weapons);
    add_weapons(&mut table, weapons)?;
    add_armour(&mut table, armour)?;
    add_potions(&mut table);
    Ok(table)
}

fn add_weapons(table: &mut Table, file: &TextFile) -> Result<(), Problems> {
    let mut entries = entries(file, ["dice", "size", "plus", "hit rating", "sprite", "range"])?;
    let Some(hands) = entries.iter().position(|entry| entry.name.eq_ignore_ascii_case(BARE_HANDS))
    else {
        return Err(file.fault(1, format_args!("there must be a weapon `{BARE_HANDS}`")));
    };
    entries.swap(0, hands);
    let share = SHARES[0] / (entries.len() - 1).max(1);
    for (index, Entry { origin, name, numbers, .. }) in entries.into_iter().enumerate() {
        let [dice, sides, plus, accuracy, _, range] = numbers;
        let (name, sprite, weight) =
            if index == 0 { (UNARMED, "fist", 0) } else { (&*name, sprites::weapon(&name), share) };
        let kind = json!({
            "type": "weapon", "dice": dice, "sides": sides, "plus": plus, "accuracy": accuracy,
            "range": range, "sprite": sprite, "danger": [1, 9], "weight": weight,
        });
        table.add(name, kind, origin);
    }
    Ok(())
}

fn add_armour(table: &mut Table, file: &TextFile) -> Result<(), Problems> {
    let entries = entries(file, ["defence", "sprite"])?;
    let weight = SHARES[1] / entries.len();
    for Entry { line, origin, section: slot, name, numbers: [defence, _] } in entries {
        if !["head", "chest", "legs", "feet", "shield"].contains(&slot.as_str()) {
            let cause = "armour must stand under `Head:`, `Chest:`, `Legs:`, `Feet:` or `Shield:`";
            return Err(file.fault(line, cause));
        }
        let kind = json!({
            "type": "armour", "slot": slot, "defence": defence,
            "sprite": sprites::armour(&slot, defence), "danger": [1, 9], "weight": weight,
        });
        table.add(&name, kind, origin);
    }
    Ok(())
}

/// Rogue Cloud's potions are in its code, not its files, so the world gets ours.
fn add_potions(table: &mut Table) {
    let mut potions: BTreeMap<String, Value> =
        serde_json::from_str(crate::games::worlds::ITEMS).expect("the built-in items are JSON");
    potions.retain(|_, kind| kind["type"] == "potion");
    let weight = SHARES[2] / potions.len().max(1);
    for (name, mut kind) in potions {
        kind["weight"] = weight.into();
        table.add(&name, kind, table.file.clone());
    }
}
