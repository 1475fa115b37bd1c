//! The hub's part in a stage: who is waiting in each lobby, and the results of the round in play.
//!
//! These results do not go to the result writer one by one, because a round is stored whole or not
//! at all.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::{Hub, result_writer::Entry};
use crate::{
    base::Identity,
    engine::{Command, Lobby, Member},
    storage::MatchRecord,
};

/// All is by the stage's id.
#[derive(Default)]
pub(crate) struct Stages {
    lobbies: Mutex<Arc<[Lobby]>>,
    waiting: watch::Sender<HashMap<i64, Vec<Member>>>,
    rounds: Mutex<HashMap<i64, RoundInPlay>>,
}

struct RoundInPlay {
    finished: Vec<Entry>,
    when_over: oneshot::Sender<Vec<Entry>>,
}

impl Stages {
    /// The id of the stage whose lobby a `join` of `game` leads to, if `who` is an entrant of one.
    pub fn lobby_for(&self, who: &Identity, game: &str) -> Option<i64> {
        self.lobbies.lock().iter().find(|lobby| lobby.is_for(who, game)).map(|it| it.stage.id)
    }

    /// That stage's name, unless it is played in worlds.
    pub fn stage_without_worlds(&self, who: &Identity, game: &str) -> Option<Arc<str>> {
        let lobbies = self.lobbies.lock();
        let lobby = lobbies.iter().find(|lobby| lobby.is_for(who, game))?;
        lobby.plan.seats().map(|_| lobby.stage.name.clone())
    }

    pub fn waiting(&self) -> watch::Receiver<HashMap<i64, Vec<Member>>> {
        self.waiting.subscribe()
    }

    pub(super) fn set_waiting(&self, stage: i64, members: Vec<Member>) {
        self.waiting.send_modify(|all| _ = all.insert(stage, members));
    }

    /// Keeps a result until its round is over. The receipt is as the result writer's.
    pub(super) fn record(&self, stage: i64, record: MatchRecord) -> oneshot::Receiver<()> {
        let (stored, receipt) = oneshot::channel();
        if let Some(round) = self.rounds.lock().get_mut(&stage) {
            round.finished.push((record, stored));
        }
        receipt
    }

    pub(super) fn end_round(&self, stage: i64) {
        if let Some(RoundInPlay { finished, when_over }) = self.rounds.lock().remove(&stage) {
            _ = when_over.send(finished);
        }
    }
}

impl Hub {
    /// Opens these lobbies, and closes any other.
    pub async fn set_lobbies(&self, lobbies: Vec<Lobby>) {
        let is_same = |(a, b): (&Lobby, &Lobby)| (&a.stage, &a.entrants) == (&b.stage, &b.entrants);
        let (new, old) = (Arc::<[_]>::from(lobbies), self.stages.lobbies.lock().clone());
        if new.len() == old.len() && new.iter().zip(&*old).all(is_same) {
            return;
        }
        *self.stages.lobbies.lock() = new.clone();
        self.stages.waiting.send_modify(|waiting| {
            waiting.retain(|id, _| new.iter().any(|lobby| lobby.stage.id == *id));
        });
        self.command(Command::SetLobbies(new)).await;
    }

    /// Plays a match for each group. Unless one is cut short, it returns their records, each with
    /// the sender that tells its players that it has been stored.
    pub async fn play_round(&self, stage: i64, groups: Vec<Vec<Member>>) -> Option<Vec<Entry>> {
        let (when_over, over) = oneshot::channel();
        self.stages.rounds.lock().insert(stage, RoundInPlay { finished: Vec::new(), when_over });
        let matches = groups.len();
        self.command(Command::StartRound(stage, groups)).await;
        let finished = self.loop_ended.run_until_cancelled(over).await?.ok()?;
        (finished.len() == matches).then_some(finished)
    }
}
