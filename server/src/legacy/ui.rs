//! The updates that feed the old client's viewer page: scores, gear, and a log of fights.

use std::collections::BTreeMap;

use tenhertz_shared::{game::TICK_MS, rogue::Slot};

use super::{
    scene::{SceneEvent, name_of},
    sight::Sight,
    wire::{Blow, Event, RoundState, Stack, Stats, UiUpdate, escape},
};
use crate::storage::Entry;

/// Scores go out once in this many ticks, and statistics half-way between.
const PERIOD: i64 = 50;

/// The page shows no more lines than this.
const LOG_LINES: usize = 8;

/// How a client has behaved on this socket.
#[derive(Default)]
pub(super) struct ClientStats {
    pub frames: u32,
    pub actions: u32,
    /// The health check that it has yet to answer.
    pub unanswered: Option<i64>,
}

/// The update that goes before a frame which has these `events`.
pub(super) fn in_play(
    sight: Sight,
    events: &[&SceneEvent],
    client_stats: &ClientStats,
) -> UiUpdate {
    let mut update = standing(sight);
    let (round_id, time_left_in_seconds) = (sight.round.id(), sight.scene.seconds_left());
    update.round_state = Some(RoundState::Active { round_id, time_left_in_seconds });
    match update.game_ticks % PERIOD {
        0 => add_scores(sight, &mut update),
        phase if phase == PERIOD / 2 => update.stats = Some(vec![stats(sight, client_stats)]),
        _ => {}
    }

    let own =
        events.iter().rev().filter(|scene_event| scene_event.cast.contains(&sight.me.body.id));
    let mut log: Vec<_> = own.filter_map(|own| log_line(sight, own)).take(LOG_LINES).collect();
    log.reverse();
    update.new_event_html = unless_empty(log);
    let blows = events.iter().filter_map(|SceneEvent { event, at, .. }| match *event {
        Event::Attack { frame, hit: true, damage_done, .. } if frame + 1 == update.game_ticks => {
            Some(Blow { x: at.x, y: at.y, frame: frame + 1, damage: damage_done })
        }
        _ => None,
    });
    update.combat_events = unless_empty(blows.collect());
    update
}

/// The update for the pause after the round whose last scene is in `sight`.
pub(super) fn at_rest(sight: Sight, seconds_left: i32, overall: Option<&Entry>) -> UiUpdate {
    UiUpdate {
        // The next round has no number yet. This is right when the server has only one room.
        round_state: Some(RoundState::Inactive {
            next_round_id: sight.round.id() + 1,
            next_round_start_in_secs: seconds_left,
        }),
        current_player_best_total_score: overall.map(|entry| entry.best_score),
        current_player_best_total_rank: overall.map(|entry| entry.rank),
        ..standing(sight)
    }
}

pub(super) fn add_scores(Sight { scene, me, .. }: Sight, update: &mut UiUpdate) {
    update.current_round_scores = Some(scene.scores().to_vec());
    update.current_player_rank = Some(scene.rank(me.standing.score));
}

fn standing(Sight { round, scene, me, .. }: Sight) -> UiUpdate {
    let worn = me.held.equipment.iter().filter(|(slot, _)| **slot != Slot::Weapon);
    let equipment = [&me.body.weapon].into_iter().chain(worn.map(|(_, piece)| &piece.kind));
    UiUpdate {
        game_ticks: round.game_ticks(scene.tick),
        current_player_score: me.standing.score,
        inventory: unless_empty(stacks(me.held.inventory.iter().map(|item| &item.kind))),
        equipment: Some(stacks(equipment)),
        ..UiUpdate::default()
    }
}

fn stacks<'a>(kinds: impl Iterator<Item = &'a String>) -> Vec<Stack> {
    let mut counts = BTreeMap::new();
    kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts.into_iter().map(|(kind, quantity)| Stack { name: escape(kind), quantity }).collect()
}

fn stats(Sight { me, .. }: Sight, client_stats: &ClientStats) -> Stats {
    let millis = i64::from(client_stats.frames.max(1)) * TICK_MS as i64;
    let actions = i64::from(client_stats.actions);
    Stats {
        username: escape(&me.standing.name),
        actions_per_second: (actions * 10_000 / millis) as f64 / 10.0,
        average_time_between_actions: millis.checked_div(actions).unwrap_or(0),
        number_of_times_died: me.standing.deaths as i32,
        pass_last_health_check: client_stats.unanswered.is_none(),
    }
}

fn log_line(sight: Sight, scene_event: &SceneEvent) -> Option<String> {
    let Event::Attack { frame, hit, damage_done, .. } = scene_event.event else { return None };
    let name = |id| sight.scene.creature(id).map(|creature| escape(name_of(creature)));
    let (tick, by, target) = (frame + 1, name(scene_event.cast[0])?, name(scene_event.cast[1])?);
    Some(if hit {
        format!("[{tick}] <b>{by}</b> hit <b>{target}</b> for {damage_done}.")
    } else {
        format!("[{tick}] <b>{by}</b> missed <b>{target}</b>.")
    })
}

fn unless_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}
