//! Chooses one of our pictures for a name from Rogue Cloud's tables, whose art we do not have.

/// The first entry with a word that is part of the name wins.
type Guesses = &'static [(&'static str, &'static [&'static str])];

const MONSTERS: Guesses = &[
    ("spider", &["spider", "giant ant", "beetle", "scorpion"]),
    ("slime", &["ooze", "slime", "snail", "slug", "swamp"]),
    ("mage", &["priest", "wizard", "witch", "mage"]),
    ("skeleton", &["skeleton", "bone"]),
    ("ghost", &["ghost", "haunt", "spirit"]),
    ("troll", &["zombie", "troll", "ogre", "walker"]),
    ("goblin", &["goblin", "orc"]),
    ("bandit", &["bandit", "loot", "thief", "pirate"]),
    ("dragon", &["dragon", "drake"]),
    ("snake", &["snake", "worm"]),
    ("wolf", &["wolf", "fox", "dog"]),
    ("bear", &["bear"]),
    ("boar", &["boar", "pig", "cow", "bull"]),
    ("deer", &["deer", "sheep", "goat"]),
    ("hare", &["hare", "rabbit", "chicken"]),
    ("bat", &["bat"]),
    ("rat", &["rat", "mouse"]),
];

const WEAPONS: Guesses = &[
    ("bow", &["bow", "sling"]),
    ("dagger", &["dagger", "knife"]),
    ("axe", &["axe"]),
    ("spear", &["spear", "halberd", "pike", "staff"]),
    ("mace", &["mace", "club", "hammer"]),
    ("greatsword", &["broad", "great"]),
];

fn guess(name: &str, guesses: Guesses) -> Option<&'static str> {
    let name = name.to_lowercase();
    let fits = |words: &[&str]| words.iter().any(|word| name.contains(word));
    guesses.iter().find(|(_, words)| fits(words)).map(|&(sprite, _)| sprite)
}

pub(super) fn monster(name: &str, level: i32) -> &'static str {
    guess(name, MONSTERS).unwrap_or(match level {
        ..=3 => "goblin",
        4..=7 => "golem",
        _ => "demon",
    })
}

pub(super) fn weapon(name: &str) -> &'static str {
    guess(name, WEAPONS).unwrap_or("sword")
}

pub(super) fn armour(slot: &str, defence: i32) -> String {
    let metal = match defence {
        ..=2 => "leather",
        3..=4 => "iron",
        5..=6 => "steel",
        _ => "star",
    };
    format!("{slot}_{metal}")
}
