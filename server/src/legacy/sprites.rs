//! The numbers by which the protocol names pictures. They are those of `/TileList`.

use std::{collections::HashMap, sync::LazyLock};

static NUMBERS: LazyLock<HashMap<&str, i32>> = LazyLock::new(|| {
    let manifest = include_str!("../../../resources/web/tiles/tiles.json");
    let tiles: Vec<(i32, &str)> = serde_json::from_str(manifest).expect("the manifest is valid");
    tiles.into_iter().map(|(number, name)| (name, number)).collect()
});

/// The number of the picture called `name`. It is above 0, or the client would throw.
pub(super) fn number(name: &str) -> i32 {
    NUMBERS.get(name).copied().unwrap_or_else(|| NUMBERS["unknown"])
}

/// The picture of the player in the seat `index`, so that neighbours can be told apart.
pub(super) fn player(index: usize) -> i32 {
    NUMBERS.get(format!("player_{}", index % 10 + 1).as_str()).copied().unwrap_or(number("player"))
}

#[cfg(test)]
mod tests {
    use tenhertz_shared::rogue::{ITEM_SPRITES, MONSTER_SPRITES};

    use super::*;

    #[test]
    fn every_sprite_of_the_rules_has_a_number_of_its_own() {
        for name in MONSTER_SPRITES.iter().chain(ITEM_SPRITES).chain(&["player"]) {
            assert!(number(name) > 0 && number(name) != number("unknown"), "{name}");
        }
    }
}
