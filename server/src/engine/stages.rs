//! The engine's part in a stage: it keeps the entrants in a lobby, and starts a round's matches on
//! one tick. Who plays whom, and when, is decided outside it.

use std::{collections::HashMap, mem};

use super::{
    Arrangement, Command, Engine, Event, JoinRequest, Lobby, Member, PlayerId,
    matchmaking::RoomKey, room::Queued,
};
use crate::base::Terms;

pub(super) struct Stage {
    lobby: Lobby,
    /// The room of its lobby. It has none before that opens, or once it has closed.
    waiting_room: Option<RoomKey>,
    /// The rooms of its round that are still open, until the end of the round has been reported.
    round: Option<Vec<RoomKey>>,
}

impl Stage {
    fn rooms_in_play(&self) -> &[RoomKey] {
        self.round.as_deref().unwrap_or_default()
    }
}

impl Engine {
    pub(super) fn set_lobbies(&mut self, lobbies: &[Lobby]) {
        if self.draining {
            return;
        }
        let mut earlier = mem::take(&mut self.stages);
        for lobby in lobbies.iter().cloned() {
            let same = earlier.extract_if(.., |it| it.lobby.stage.id == lobby.stage.id).next();
            let (waiting_room, round) =
                same.map(|it| (it.waiting_room, it.round)).unwrap_or_default();
            self.stages.push(Stage { lobby, waiting_room, round });
        }
        self.open_lobbies();
        self.move_players();
        earlier.iter().flat_map(|stage| stage.waiting_room).for_each(|key| self.close(key, false));
    }

    /// Opens the lobbies that have no room: new ones, and any that a panic has closed.
    pub(super) fn open_lobbies(&mut self) {
        while !self.draining
            && let Some(index) = self.stages.iter().position(|stage| stage.waiting_room.is_none())
        {
            let lobby = &self.stages[index].lobby;
            let (rules, plan, terms) = (lobby.rules.clone(), lobby.plan.clone(), self.terms(lobby));
            let key = self.rooms.open_arranged(rules, plan, terms, &self.settings);
            self.rooms.get(key).become_lobby(lobby.entrants.len());
            self.stages[index].waiting_room = Some(key);
        }
    }

    fn terms(&self, lobby: &Lobby) -> Terms {
        Terms::of_stage(lobby.stage.clone(), self.settings.season.clone())
    }

    /// Brings entrants to their lobbies, and lets out of them those who are entrants no more.
    /// A turn-based match cannot be left without a forfeit, and is played to its end first.
    fn move_players(&mut self) {
        let mut moving = Vec::new();
        for key in Vec::from_iter(self.rooms.iter().map(|(key, _)| key)) {
            let room = self.rooms.peek(key);
            let is_stage = room.terms.stage.is_some();
            if room.current().is_none() || (room.is_timed() && !is_stage) {
                let home = is_stage.then_some(key);
                let is_astray = |it: &Queued| self.stage_room_for(&it.member, room.game()) != home;
                moving.extend(room.presences().filter(is_astray).map(|queued| (key, queued)));
            }
        }
        for (key, queued) in moving {
            let Some(request) = self.request_of(&queued.member) else { continue };
            self.rooms.get(key).withdraw(queued.member.id);
            self.join_again(queued, request);
        }
        for (_, member, request) in Vec::from_iter(self.delayed.values().cloned()) {
            if self.stage_room_for(&member, request.game()).is_some() {
                self.join_again(Queued { member, connected: true }, request);
            }
        }
    }

    pub(super) fn request_of(&self, member: &Member) -> Option<Box<JoinRequest>> {
        self.places.get(&member.id)?.request.clone()
    }

    /// Puts a player wherever its last `join` leads now.
    pub(super) fn join_again(&mut self, queued: Queued, request: Box<JoinRequest>) {
        let player = queued.member.id;
        self.leave(player);
        self.apply(Command::Join(queued.member, request));
        if !queued.connected {
            self.set_connected(player, false);
        }
    }

    /// Where an entrant belongs: in the round in which it has a seat, or else in the lobby.
    pub(super) fn stage_room_for(&self, member: &Member, game: &str) -> Option<RoomKey> {
        let stage = self.stages.iter().find(|stage| stage.lobby.is_for(&member.who, game))?;
        let has_its_seat = |key: &RoomKey| {
            let room = self.rooms.peek(*key);
            room.is_world() && room.current().is_some_and(|it| it.seat_given_to(member).is_some())
        };
        stage.rooms_in_play().iter().copied().find(has_its_seat).or(stage.waiting_room)
    }

    pub(super) fn start_round(&mut self, id: i64, groups: Vec<Vec<Member>>) {
        let index = self.stages.iter().position(|stage| stage.lobby.stage.id == id);
        let Some((index, waiting_room)) =
            index.and_then(|index| Some((index, self.stages[index].waiting_room?)))
        else {
            return self.events.push(Event::RoundOver(id));
        };
        self.stages[index].round = Some(Vec::new());
        if self.draining {
            return;
        }
        let lobby = self.stages[index].lobby.clone();
        let waiting = self.rooms.peek(waiting_room).presences();
        let waiting: HashMap<_, _> = waiting.map(|it| (it.member.who.key.clone(), it)).collect();
        let seed = self.seeds.next_seed("stages");
        for mut members in groups {
            let (mut away, mut gone) = (Vec::new(), Vec::new());
            for (seat, member) in members.iter_mut().enumerate().filter(|(_, it)| !it.hired) {
                if let Some(queued) = waiting.get(&member.who.key) {
                    *member = queued.member.clone();
                    away.extend((!queued.connected).then_some(member.id));
                } else {
                    // It has left since the draw, and may be playing elsewhere. Its seat is dealt to
                    // an id that no player has, and is then given up.
                    member.id = PlayerId(u64::MAX - seat as u64);
                    gone.push(member.id);
                }
            }
            let (rules, plan, terms) =
                (lobby.rules.clone(), lobby.plan.clone(), self.terms(&lobby));
            let key = self.arrange(Arrangement { rules, plan, terms, seed, members });
            self.stages[index].round.get_or_insert_default().push(key);
            away.into_iter().for_each(|player| self.set_connected(player, false));
            gone.into_iter().for_each(|player| _ = self.leave(player));
        }
    }

    /// The rooms whose matches must end if this one's is cut short.
    pub(super) fn rooms_in_step_with(&self, key: RoomKey) -> Vec<RoomKey> {
        let mut rounds = self.stages.iter().map(Stage::rooms_in_play);
        rounds.find(|rooms| rooms.contains(&key)).unwrap_or(&[key]).to_vec()
    }

    /// Forgets a room that is closing. Returns those who expect another round without a new
    /// `join`: the players of a world, and those who asked for one.
    pub(super) fn close_in_stage(&mut self, key: RoomKey) -> Vec<(Queued, Box<JoinRequest>)> {
        let room = self.rooms.peek(key);
        if room.terms.stage.is_none() {
            return Vec::new();
        }
        for stage in &mut self.stages {
            stage.waiting_room.take_if(|room| *room == key);
            stage.round.iter_mut().for_each(|rooms| rooms.retain(|room| *room != key));
        }
        let with_request = |queued: Queued| self.request_of(&queued.member).map(|it| (queued, it));
        let stays = |request: &JoinRequest| room.is_world() || request.plan.seats().is_none();
        room.presences().filter_map(with_request).filter(|(_, request)| stays(request)).collect()
    }

    pub(super) fn report_rounds_over(&mut self) {
        for stage in &mut self.stages {
            if stage.round.take_if(|rooms| rooms.is_empty()).is_some() {
                self.events.push(Event::RoundOver(stage.lobby.stage.id));
            }
        }
    }
}
