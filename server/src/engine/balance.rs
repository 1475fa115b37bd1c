//! Evens out a game's public worlds whenever one of them is about to start a round.
//!
//! Otherwise a world that opened in a busy moment would keep its few players for good, and they
//! would never meet the rest.

use std::time::Duration;

use rand::{Rng, seq::SliceRandom};

use super::{
    PlayerId, Settings,
    matchmaking::{RoomKey, Rooms},
};

/// Returns each player who has moved, with its new world.
pub(super) fn even_out(
    rooms: &mut Rooms,
    now: Duration,
    settings: &Settings,
    rng: &mut impl Rng,
) -> Vec<(PlayerId, RoomKey)> {
    let mut pools: Vec<Vec<RoomKey>> = Vec::new();
    for (_, due) in rooms.public_worlds().filter(|(_, world)| world.is_due_a_round(now)) {
        let alike =
            rooms.public_worlds().filter(|(_, w)| w.game() == due.game() && w.plan == due.plan);
        let pool: Vec<_> = alike.map(|(key, _)| key).collect();
        if pool.len() > 1 && !pools.contains(&pool) {
            pools.push(pool);
        }
    }
    pools.iter().flat_map(|pool| even_out_pool(rooms, pool, settings, rng)).collect()
}

/// Shares the players who are between rounds among as few of the oldest worlds as can hold everyone.
/// A world that is left empty then closes.
fn even_out_pool(
    rooms: &mut Rooms,
    pool: &[RoomKey],
    settings: &Settings,
    rng: &mut impl Rng,
) -> Vec<(PlayerId, RoomKey)> {
    let players: usize = pool.iter().map(|key| rooms.get(*key).member_count()).sum();
    let needed = players.div_ceil(settings.world_seats).min(pool.len());
    let mut movable = Vec::new();
    for &key in pool {
        movable.extend(rooms.get(key).take_movable().into_iter().map(|member| (key, member)));
    }
    // By chance, so that no one can arrange to stay with the same opponents.
    movable.shuffle(rng);

    let mut moved = Vec::new();
    for (from, member) in movable {
        let open = pool[..needed].iter().filter_map(|&key| {
            let world = rooms.get(key);
            (world.vacancies(settings) > 0).then(|| (world.member_count(), key))
        });
        let to = open.min().map_or(from, |(_, key)| key);
        moved.extend((to != from).then_some((member.id, to)));
        rooms.get(to).admit(member);
    }
    moved
}
