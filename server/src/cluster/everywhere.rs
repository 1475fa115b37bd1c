//! Lists and orders that cover the whole server: this pod, and the others if there are any.
//!
//! A pod that does not answer is left out, and the log says so.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tenhertz_shared::wire::{ErrorMessage, RoomSummary};
use tokio::time::{Instant, timeout};

use super::{Cluster, Purpose, Relay, directory::Key};
use crate::{
    app::App,
    base::Identity,
    engine::{Command, RoomName, TICK},
    protocol::WatchOptions,
    storage::Pod,
};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// What one pod may ask of another.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Question {
    Has(Key),
    Rooms,
    Players,
    Remove(Whom, ErrorMessage),
    EndRound(Option<String>),
}

/// Players to remove.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Whom {
    /// By the name that others see, in lower case.
    Named(String),
    /// All of an account's, whose credentials have ended.
    Account(i64),
}

/// A line of the admin's list.
#[derive(Serialize, Deserialize)]
pub(crate) struct PlayerLine {
    name: String,
    room: Option<String>,
    game: Option<String>,
    connected: bool,
    guest: bool,
    house: bool,
}

/// The other pods' rooms, and when they were asked for.
#[derive(Default)]
pub(super) struct Listing {
    asked: Option<Instant>,
    rooms: Arc<Vec<(Pod, Vec<RoomSummary>)>>,
}

/// Up to `limit` rooms, the fullest first, and how many there are in all.
pub(crate) async fn rooms(app: &App, limit: usize) -> (Vec<RoomSummary>, usize) {
    let Some(cluster) = &app.cluster else { return app.hub.feeds.fullest(limit) };
    let elsewhere = cluster.rooms_elsewhere(TICK).await;
    let (mut rooms, mut total) = app.hub.feeds.fullest(limit);
    for (_, theirs) in elsewhere.iter() {
        rooms.extend(theirs.iter().take(limit).cloned());
        total += theirs.len();
    }
    rooms.sort_by_key(|room| Reverse(room.players.len()));
    rooms.truncate(limit);
    (rooms, total)
}

/// A relay of the room that `options` names, if another pod has it.
pub(crate) async fn watch(app: &App, options: WatchOptions) -> Option<Relay> {
    let (cluster, name) = (app.cluster.as_ref()?, RoomName::new(options.room.as_ref()?));
    let elsewhere = cluster.rooms_elsewhere(Duration::ZERO).await;
    let (pod, _) =
        elsewhere.iter().find(|(_, rooms)| rooms.iter().any(|r| RoomName::new(&r.room) == name))?;
    cluster.dial(pod, &Purpose::Watch(options)).await
}

/// Every player by name, house bots last.
pub(crate) async fn players(app: &App) -> Vec<PlayerLine> {
    let mut lines = players_here(app);
    lines.extend(ask_others::<Vec<_>>(app, Question::Players).await.flatten());
    lines.sort_by_cached_key(|line| (line.house, line.name.to_lowercase()));
    lines
}

/// Closes players' connections with `reason` and frees their seats. Returns how many there were.
pub(crate) async fn remove(app: &App, whom: Whom, reason: ErrorMessage) -> usize {
    let here = remove_here(app, &whom, &reason).await;
    here + ask_others::<usize>(app, Question::Remove(whom, reason)).await.sum::<usize>()
}

/// Ends the match in `room`, or every world's round. Returns `false` if there is no such room.
pub(crate) async fn end_round(app: &App, room: Option<String>) -> bool {
    let here = end_round_here(app, room.clone()).await;
    ask_others(app, Question::EndRound(room)).await.any(|found: bool| found) || here
}

/// This pod's answer to another's question.
pub(super) async fn answer(app: &App, question: Question) -> Value {
    match question {
        Question::Has(key) => json!(key.is_in(&app.hub)),
        Question::Rooms => json!(app.hub.feeds.fullest(usize::MAX).0),
        Question::Players => json!(players_here(app)),
        Question::Remove(whom, reason) => json!(remove_here(app, &whom, &reason).await),
        Question::EndRound(room) => json!(end_round_here(app, room).await),
    }
}

fn players_here(app: &App) -> Vec<PlayerLine> {
    let lines = app.hub.players.all().into_iter().map(|player| {
        let playing = player.playing();
        PlayerLine {
            name: player.who.name.clone(),
            room: playing.as_ref().map(|info| info.room.to_string()),
            game: playing.map(|info| info.game().into()),
            connected: player.is_connected(),
            guest: player.who.is_guest(),
            house: player.who.house,
        }
    });
    lines.collect()
}

async fn remove_here(app: &App, whom: &Whom, reason: &ErrorMessage) -> usize {
    if let Whom::Account(account) = whom {
        app.accounts.forget(*account);
    }
    let is_meant = |who: &Identity| match whom {
        Whom::Named(name) => who.name.to_lowercase() == *name,
        Whom::Account(account) => who.account == Some(*account),
    };
    let mut players = app.hub.players.all();
    players.retain(|player| is_meant(&player.who));
    for player in &players {
        app.hub.remove(player, reason.clone()).await;
    }
    players.len()
}

async fn end_round_here(app: &App, room: Option<String>) -> bool {
    let found = room.as_deref().is_none_or(|room| app.hub.feeds.subscribe(room).is_some());
    if found {
        app.hub.command(Command::EndRound(room.as_deref().map(RoomName::new))).await;
    }
    found
}

async fn ask_others<T: DeserializeOwned>(
    app: &App,
    question: Question,
) -> impl Iterator<Item = T> + use<T> {
    let answers = match &app.cluster {
        Some(cluster) => cluster.ask_all(&question).await,
        None => Vec::new(),
    };
    answers.into_iter().map(|(_, answer)| answer)
}

impl Cluster {
    pub(super) async fn ask<T: DeserializeOwned>(&self, pod: &Pod, what: &Question) -> Option<T> {
        let mut relay = self.dial(pod, &Purpose::Ask(what.clone())).await?;
        let message = timeout(ANSWER_TIMEOUT, relay.recv()).await.ok().and_then(Result::ok);
        let answer = message.and_then(|message| serde_json::from_slice(&message.into_data()).ok());
        if answer.is_none() {
            self.complain(pod, "it gave no answer");
        }
        answer
    }

    pub(super) async fn ask_all<T: DeserializeOwned>(&self, what: &Question) -> Vec<(Pod, T)> {
        let mut peers = self.peers().await;
        peers.sort_by_key(|pod| pod.id);
        let answers = futures::future::join_all(peers.iter().map(|pod| self.ask(pod, what))).await;
        peers.into_iter().zip(answers).filter_map(|(pod, answer)| Some((pod, answer?))).collect()
    }

    /// Callers share one round of questions, so a crowd of readers costs the others no more than one.
    async fn rooms_elsewhere(&self, max_age: Duration) -> Arc<Vec<(Pod, Vec<RoomSummary>)>> {
        let wanted = Instant::now();
        let mut listing = self.rooms_elsewhere.lock().await;
        if listing.asked.is_none_or(|asked| asked + max_age < wanted) {
            let asked = Some(Instant::now());
            *listing = Listing { asked, rooms: Arc::new(self.ask_all(&Question::Rooms).await) };
        }
        listing.rooms.clone()
    }
}
