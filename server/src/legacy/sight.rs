//! What one player sees of a scene, and the frame that tells it.

use std::sync::Arc;

use tenhertz_shared::rogue::Window;

use super::{
    round::Round,
    scene::{Me, Scene, SceneEvent},
    wire::{FrameUpdate, Held, SelfState, WorldState},
};

/// The most events in one frame. The client drops a message of over 128 KiB, and ten seconds of a
/// crowd's steps would make one.
const MOST_EVENTS: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Sight<'a> {
    pub round: &'a Round,
    pub scene: &'a Scene,
    pub me: Me<'a>,
    pub window: Window,
}

impl<'a> Sight<'a> {
    pub fn new(round: &'a Round, scene: &'a Scene, me: Me<'a>) -> Self {
        Self { round, scene, me, window: round.scenery.terrain.window(me.body.pos()) }
    }

    /// The newest of `events` that are in view, oldest first.
    ///
    /// The client needs every creature that an event names. To send it one from outside the window
    /// would show it more than a native bot sees, so such an event is left out.
    pub fn witnessed<'e>(&self, events: &'e [Arc<[SceneEvent]>]) -> Vec<&'e SceneEvent> {
        let is_seen = |id| self.scene.creature(id).is_some_and(|c| self.window.contains(c.pos()));
        let near =
            events.iter().flat_map(|tick| tick.iter()).filter(|h| self.window.contains(h.at));
        let seen = near.filter(|scene_event| scene_event.cast.into_iter().all(is_seen));
        let mut newest: Vec<_> = seen.rev().take(MOST_EVENTS).collect();
        newest.reverse();
        newest
    }

    /// Frame `number`, for a socket that was last shown the window `before`.
    pub fn frame(
        &self,
        number: i64,
        before: Option<Window>,
        events: &[&SceneEvent],
    ) -> FrameUpdate {
        let Self { round, scene, me, window } = *self;
        let inventory = me.held.inventory.iter().map(|item| Held {
            id: item.id.0.into(),
            contained_object: round.definitions.id(&item.kind),
        });
        FrameUpdate {
            game_ticks: round.game_ticks(scene.tick),
            frame: number,
            full: before.is_none(),
            self_state: SelfState {
                player_id: me.body.id.0.into(),
                inventory: inventory.collect(),
            },
            world_state: WorldState {
                client_view_pos_x: window.x,
                client_view_pos_y: window.y,
                client_view_width: window.width,
                client_view_height: window.height,
                world_width: round.setup.width,
                world_height: round.setup.height,
                round_secs_left: scene.seconds_left(),
                frames: round.scenery.patch(before, window).into_iter().collect(),
                visible_creatures: scene.creatures_in(window, me, round),
                visible_objects: scene.items_in(window, round),
                events: events.iter().map(|scene_event| scene_event.encoded()).collect(),
                ..WorldState::default()
            },
        }
    }
}
