//! What tells the expert, the farmer, the raider and the guard apart.

/// In `classic`, only `stops` and `watches_players` make a difference.
#[derive(Clone, Copy)]
pub(in crate::bots) struct Style {
    /// How many stops it plans ahead.
    pub stops: usize,
    /// Without this, it plays as if it were alone.
    pub watches_players: bool,
    /// The share of its health that it does not spend on monsters.
    pub reserve: f64,
    /// The chance on each tick that it loses a middling load, as it reckons.
    pub risk: f64,
    /// The same, for as long as it has seen nobody start a fight with a player.
    pub risk_in_peace: f64,
    /// How keen it is on a weaker player's load, against the same points from monsters.
    pub raid_appetite: f64,
    /// The longest walk that it takes for a raid.
    pub raid_range: f64,
    /// It fights nothing that is a longer walk than this from a shrine.
    pub territory: f64,
}

impl Style {
    pub const EXPERT: Self = Self {
        stops: 6,
        watches_players: true,
        reserve: 0.45,
        risk: 0.004,
        risk_in_peace: 0.001,
        raid_appetite: 0.25,
        raid_range: 10.0,
        territory: f64::INFINITY,
    };

    pub const FARMER: Self = Self {
        stops: 2,
        reserve: 0.25,
        risk: 0.0015,
        risk_in_peace: 0.0015,
        raid_appetite: 0.0,
        ..Self::EXPERT
    };

    pub const RAIDER: Self = Self {
        stops: 3,
        reserve: 0.7,
        risk_in_peace: 0.004,
        raid_appetite: 2.0,
        raid_range: 60.0,
        territory: 22.0,
        ..Self::EXPERT
    };

    pub const GUARD: Self = Self {
        stops: 4,
        reserve: 0.7,
        risk: 0.01,
        risk_in_peace: 0.01,
        raid_appetite: 1.0,
        raid_range: 5.0,
        territory: 26.0,
        ..Self::EXPERT
    };
}
