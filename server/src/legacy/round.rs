//! What all the old clients in one round share, so that each tick is translated only once.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tenhertz_shared::game::Tick;
use tokio::{sync::OnceCell, time::timeout};

use super::{
    round_info::RoundInfo,
    scene::{Scene, SceneEvent},
};
use crate::{
    engine::{MatchInfo, Snapshot},
    storage::{Board, Entry, Store, Window},
};

/// How many ticks' events a full frame repeats.
const HISTORY: Tick = 101;

/// The part of the leaderboard in which players are told their place, and how long it may take.
const RANKED: u32 = 1000;
const LEADERBOARD_TIMEOUT: Duration = Duration::from_millis(500);

/// The rounds that old clients are playing. A round lasts as long as one of them holds it.
#[derive(Default)]
pub(crate) struct Rounds(Mutex<HashMap<u64, Weak<Round>>>);

impl Rounds {
    /// The round of rogue that `info` describes.
    pub(super) fn get(&self, info: &Arc<MatchInfo>) -> Arc<Round> {
        let mut rounds = self.0.lock();
        rounds.get(&info.number).and_then(Weak::upgrade).unwrap_or_else(|| {
            let round = Arc::new(Round::new(info.clone()));
            rounds.retain(|_, round| round.strong_count() > 0);
            rounds.insert(info.number, Arc::downgrade(&round));
            round
        })
    }
}

pub(super) struct Round {
    fixed: RoundInfo,
    recent: Mutex<Recent>,
    leaderboard: OnceCell<Vec<Entry>>,
}

#[derive(Default)]
struct Recent {
    /// Oldest first. A session is seldom a tick behind another, and never for long.
    scenes: [Option<Arc<Scene>>; 2],
    events: VecDeque<(Tick, Arc<[SceneEvent]>)>,
}

impl std::ops::Deref for Round {
    type Target = RoundInfo;

    fn deref(&self) -> &RoundInfo {
        &self.fixed
    }
}

impl Round {
    fn new(info: Arc<MatchInfo>) -> Self {
        Self { fixed: RoundInfo::new(info), recent: Mutex::default(), leaderboard: OnceCell::new() }
    }

    /// The scene of `snapshot`, which the first session to ask makes for all the others.
    pub fn scene(&self, snapshot: &Snapshot) -> Arc<Scene> {
        let mut recent = self.recent.lock();
        let find = |tick| recent.scenes.iter().flatten().find(|scene| scene.tick == tick).cloned();
        if let Some(scene) = find(snapshot.tick) {
            return scene;
        }
        let scene = Arc::new(Scene::new(self, snapshot, snapshot.base.and_then(find).as_deref()));
        if recent.events.back().is_none_or(|(newest, _)| *newest < scene.tick) {
            recent.scenes = [recent.scenes[1].take(), Some(scene.clone())];
            recent.events.retain(|(tick, _)| tick + HISTORY > scene.tick);
            recent.events.push_back((scene.tick, scene.events.clone()));
        }
        scene
    }

    /// The events of the ticks after `shown`, up to that of `scene`, as far as they are remembered.
    pub fn events_since(&self, shown: Option<Tick>, scene: &Scene) -> Vec<Arc<[SceneEvent]>> {
        let mut events = Vec::new();
        if shown.is_none_or(|shown| shown + 1 < scene.tick) {
            let recent = self.recent.lock();
            let missed = recent.events.iter().filter(|(t, _)| Some(*t) > shown && *t < scene.tick);
            events.extend(missed.map(|(_, events)| events.clone()));
        }
        events.push(scene.events.clone());
        events
    }

    /// The top of the leaderboard, read once. Ask after the round has ended.
    pub async fn leaderboard(&self, store: &Store) -> &[Entry] {
        let read = || async {
            let (game, variant) = (self.info.game(), &self.info.plan.variant);
            let board =
                Board { game, season: &self.info.terms.season, variant, all_variants: true };
            let entries = store.leaderboard(board, Window::first(RANKED));
            timeout(LEADERBOARD_TIMEOUT, entries)
                .await
                .ok()
                .and_then(Result::ok)
                .unwrap_or_default()
        };
        self.leaderboard.get_or_init(read).await
    }
}
