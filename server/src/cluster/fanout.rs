//! Lists and commands that cover the whole server: this pod, and the others if there are any.
//!
//! A pod that does not answer is left out, and the log says so.

use std::{cmp::Reverse, collections::HashMap, sync::Arc, time::Duration};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenhertz_shared::wire::{ErrorMessage, RoomSummary};
use tokio::time::{Instant, timeout};

use super::{Cluster, PeerCall, PeerRequest, PlayerFilter, PlayerSummary, Relay};
use crate::{
    accounts::Accounts,
    base::Identity,
    engine::{Command, RoomName, TICK},
    hub::Hub,
    protocol::WatchOptions,
    storage::Pod,
};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// The other pods' rooms, and when they were asked for.
#[derive(Default)]
pub(super) struct Listing {
    asked: Option<Instant>,
    rooms: Arc<Vec<(Pod, Vec<RoomSummary>)>>,
}

/// The whole server, as seen from this pod.
#[derive(Clone, Copy)]
pub(crate) struct Fanout<'a> {
    pub hub: &'a Hub,
    pub accounts: &'a Accounts,
    pub cluster: Option<&'a Cluster>,
}

impl Fanout<'_> {
    /// Up to `limit` rooms, the fullest first, and how many there are in all.
    pub async fn rooms(&self, limit: usize) -> (Vec<RoomSummary>, usize) {
        let Some(cluster) = self.cluster else { return self.hub.feeds().fullest(limit) };
        let elsewhere = cluster.rooms_elsewhere(TICK).await;
        let (mut rooms, mut total) = self.hub.feeds().fullest(limit);
        for (_, theirs) in elsewhere.iter() {
            rooms.extend(theirs.iter().take(limit).cloned());
            total += theirs.len();
        }
        rooms.sort_by_key(|room| Reverse(room.players.len()));
        rooms.truncate(limit);
        (rooms, total)
    }

    /// A relay of the room that `options` names, if another pod has it.
    pub async fn watch(&self, options: WatchOptions) -> Option<Relay> {
        let (cluster, name) = (self.cluster?, RoomName::new(options.room.as_ref()?));
        let elsewhere = cluster.rooms_elsewhere(Duration::ZERO).await;
        let (pod, _) = elsewhere
            .iter()
            .find(|(_, rooms)| rooms.iter().any(|r| RoomName::new(&r.room) == name))?;
        let call = if options.bot.is_some() { PeerCall::WatchBot } else { PeerCall::Watch };
        cluster.dial(pod, &call(options)).await
    }

    /// The room in which an account's player is playing, by the player's [`Identity::key`].
    pub async fn room_of(&self, key: &str) -> Option<String> {
        if let Some(player) = self.hub.players().find(key) {
            return player.playing().map(|info| info.room.to_string());
        }
        let elsewhere = self.cluster?.rooms_elsewhere(TICK).await;
        let mut rooms = elsewhere.iter().flat_map(|(_, rooms)| rooms);
        let room = rooms.find(|room| room.players.iter().any(|it| it.eq_ignore_ascii_case(key)));
        room.map(|room| room.room.clone())
    }

    /// Every player by name, house bots last.
    pub async fn players(&self) -> Vec<PlayerSummary> {
        let mut players = self.players_here(None);
        players.extend(self.ask_others::<Vec<_>>(PeerRequest::Players).await.flatten());
        players.sort_by_cached_key(|player| (player.house, player.name.to_lowercase()));
        players
    }

    /// One account's players, in no order.
    pub async fn players_of(&self, account: i64) -> Vec<PlayerSummary> {
        let elsewhere = self.ask_others::<Vec<_>>(PeerRequest::PlayersOf(account)).await;
        self.players_here(Some(account)).into_iter().chain(elsewhere.flatten()).collect()
    }

    /// Closes players' connections with `reason` and frees their seats. Returns how many there were.
    pub async fn remove(&self, filter: PlayerFilter, reason: ErrorMessage) -> usize {
        let here = self.remove_here(&filter, &reason).await;
        here + self.ask_others::<usize>(PeerRequest::Remove(filter, reason)).await.sum::<usize>()
    }

    /// Ends the match in `room`, or every world's round. Returns whether any was in play.
    pub async fn end_round(&self, room: Option<String>) -> bool {
        let here = self.end_round_here(room.clone()).await;
        self.ask_others(PeerRequest::EndRound(room)).await.any(|found: bool| found) || here
    }

    /// This pod's answer to another's request.
    pub async fn answer(&self, request: PeerRequest) -> Value {
        match request {
            PeerRequest::Has(key) => json!(key.is_in(self.hub)),
            PeerRequest::Rooms => json!(self.hub.feeds().fullest(usize::MAX).0),
            PeerRequest::Players => json!(self.players_here(None)),
            PeerRequest::PlayersOf(account) => json!(self.players_here(Some(account))),
            PeerRequest::Remove(filter, reason) => json!(self.remove_here(&filter, &reason).await),
            PeerRequest::EndRound(room) => json!(self.end_round_here(room).await),
        }
    }

    /// All of them, or those of one `account`.
    fn players_here(&self, account: Option<i64>) -> Vec<PlayerSummary> {
        // Between rounds a player is in no match, but keeps its place in the world.
        let mut worlds = HashMap::new();
        for round in self.hub.feeds().newest().iter().filter(|frame| frame.info.is_round()) {
            let seated = round.roster.iter().filter_map(|occupant| occupant.player);
            worlds.extend(seated.map(|id| (id, round.info.clone())));
        }
        let mut players = self.hub.players().all();
        players.retain(|player| account.is_none() || player.who.account == account);
        let players = players.into_iter().map(|player| {
            let world = || worlds.remove(&player.id).filter(|_| player.is_in_a_world());
            let playing = player.playing().or_else(world);
            PlayerSummary {
                name: player.who.name.clone(),
                room: playing.as_ref().map(|info| info.room.to_string()),
                game: playing.map(|info| info.game().into()),
                connected: player.is_connected(),
                guest: player.who.is_guest(),
                house: player.who.house,
                account: player.who.account_name().map(String::from),
                round_trip_ms: player.round_trip.ms(),
                lateness: player.lateness(),
            }
        });
        players.collect()
    }

    async fn remove_here(&self, filter: &PlayerFilter, reason: &ErrorMessage) -> usize {
        if let PlayerFilter::Account(account) = filter {
            self.accounts.forget(*account);
        }
        let is_meant = |who: &Identity| match filter {
            PlayerFilter::Named(name) => who.name.to_lowercase() == *name,
            PlayerFilter::Account(account) => who.account == Some(*account),
        };
        let mut players = self.hub.players().all();
        players.retain(|player| is_meant(&player.who));
        for player in &players {
            self.hub.remove(player, reason.clone()).await;
        }
        players.len()
    }

    async fn end_round_here(&self, room: Option<String>) -> bool {
        let (feeds, room) = (self.hub.feeds(), room.as_deref().map(RoomName::new));
        let found = feeds.newest().iter().map(|frame| &frame.info).any(|info| {
            let is_timed = info.is_round() || info.plan.length.is_some();
            room.as_ref().map_or(is_timed && info.terms.stage.is_none(), |room| *room == info.room)
                && feeds.is_in_play(info.number)
        });
        if found {
            self.hub.command(Command::EndRound(room)).await;
        }
        found
    }

    async fn ask_others<T: DeserializeOwned>(
        &self,
        request: PeerRequest,
    ) -> impl Iterator<Item = T> + use<T> {
        let answers = match self.cluster {
            Some(cluster) => cluster.ask_all(&request).await,
            None => Vec::new(),
        };
        answers.into_iter().map(|(_, answer)| answer)
    }
}

impl Cluster {
    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        pod: &Pod,
        what: &PeerRequest,
    ) -> Option<T> {
        let mut relay = self.dial(pod, &PeerCall::Ask(what.clone())).await?;
        let message = timeout(ANSWER_TIMEOUT, relay.recv()).await.ok().and_then(Result::ok);
        let answer = message.and_then(|message| serde_json::from_slice(&message.into_data()).ok());
        if answer.is_none() {
            self.log_failure(pod, "it gave no answer");
        }
        answer
    }

    pub(super) async fn ask_all<T: DeserializeOwned>(&self, what: &PeerRequest) -> Vec<(Pod, T)> {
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
            *listing = Listing { asked, rooms: Arc::new(self.ask_all(&PeerRequest::Rooms).await) };
        }
        listing.rooms.clone()
    }
}
