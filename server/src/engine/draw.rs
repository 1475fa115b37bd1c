//! Public matches whose number of players may vary. Their players wait in one room, the queue, from
//! which the engine draws the groups.
//!
//! Such matches are long and all equally so. Players who first came at different times would
//! therefore never be waiting together. So one match of each queue is its *leading match*, and the
//! players of the others wait for that to end before they are drawn again.

use std::{
    collections::{BTreeMap, HashSet},
    ops::RangeInclusive,
    time::Duration,
};

use rand::{Rng, seq::SliceRandom};
use tenhertz_shared::game::Plan;

use super::{
    Engine, JoinRequest, Member, Pace, PlayerId, TICK,
    matchmaking::RoomKey,
    room::{Context, Queued},
};

/// A game, and its options as JSON.
pub(super) type QueueName = (&'static str, String);

fn queue_name(game: &'static str, plan: &Plan) -> QueueName {
    (game, plan.options.to_string())
}

pub(super) struct LeadingMatch {
    room: RoomKey,
    /// Those whose own match has ended since this one began.
    followers: HashSet<PlayerId>,
}

impl Engine {
    /// Starts the matches of each queue whose wait is over.
    pub(super) fn draw_matches(&mut self) {
        let due = self.rooms.queues().filter(|(_, queue)| queue.is_due_to_start(self.now));
        for key in Vec::from_iter(due.map(|(key, _)| key)) {
            self.draw_from(key);
        }
    }

    /// The first group plays in the queue's own room. Those who get no seat join a new queue.
    fn draw_from(&mut self, queue: RoomKey) {
        let room = self.rooms.get(queue);
        let seats = room.seat_range().expect("a queue has a range of seats");
        let request = JoinRequest { room: None, ..*room.invitation(Vec::new()) };
        let (groups, mut unseated) = deal(room.take_waiting(), &seats, self.seeds.for_placing());
        for (index, group) in groups.into_iter().enumerate() {
            let key = if index == 0 {
                queue
            } else if self.rooms.shortage(&group[0], &request, &self.settings).is_none() {
                self.rooms.open(&group[0], &request, &self.settings, self.now)
            } else {
                unseated.extend(group);
                continue;
            };
            for member in group {
                self.places.entry(member.id).and_modify(|place| place.room = key);
                self.rooms.get(key).admit(member);
            }
            let Self { settings, rooms, seeds, events, now, .. } = self;
            let seed = seeds.next_seed(request.game());
            rooms.get(key).start(seed, &mut Context { now: *now, settings, seeds, events });
            rooms.relist(key, settings);
        }
        let name = queue_name(request.game(), &request.plan);
        if self.settings.pace == Pace::Realtime && self.leading_match_ends(&name).is_none() {
            self.release_followers(&name);
            self.leading.insert(name, LeadingMatch { room: queue, followers: HashSet::new() });
        }
        for member in unseated {
            if let Some(request) = self.request_of(&member) {
                self.join_again(Queued { member, connected: true }, request);
            }
        }
    }

    /// When `player` may enter the queue that `request` leads to, if it must wait for that.
    pub(super) fn follows_until(
        &self,
        player: PlayerId,
        request: &JoinRequest,
    ) -> Option<Duration> {
        request.plan.min_seats?;
        let name = queue_name(request.game(), &request.plan);
        let is_follower = self.leading.get(&name)?.followers.contains(&player);
        self.leading_match_ends(&name).filter(|_| is_follower)
    }

    /// Takes note of a room that is about to close.
    pub(super) fn close_in_queue(&mut self, key: RoomKey) {
        let room = self.rooms.peek(key);
        if !room.is_drawn() || room.is_queue() {
            return;
        }
        let name = queue_name(room.game(), &room.plan);
        match self.leading.get_mut(&name) {
            Some(leading) if leading.room == key => self.release_followers(&name),
            Some(leading) => leading.followers.extend(room.members().map(|member| member.id)),
            None => {}
        }
    }

    /// `None` if the queue has no leading match in play, or all have left it.
    fn leading_match_ends(&self, name: &QueueName) -> Option<Duration> {
        let room = self.rooms.peek(self.leading.get(name)?.room);
        let last = room.current().filter(|_| !room.is_abandoned())?.last();
        let left = (last.info.opening.tick + room.plan.length?).saturating_sub(last.tick);
        Some(self.now + TICK * (left as u32 + 1))
    }

    /// Forgets a queue's leading match, and ends the wait for it.
    fn release_followers(&mut self, name: &QueueName) {
        for player in self.leading.remove(name).into_iter().flat_map(|it| it.followers) {
            self.delayed.entry(player).and_modify(|(until, ..)| *until = self.now);
        }
    }
}

/// Whose bot a player is. A guest or a house bot is its own owner.
pub(super) fn owner(member: &Member) -> (Option<i64>, &str) {
    (member.who.account, if member.who.account.is_some() { "" } else { &member.who.key })
}

/// Seats as many as can be, in as few groups as that takes, and no two of one owner in a group.
/// Returns the groups, whose sizes differ by one at most, and those who are left over.
fn deal(
    waiting: Vec<Member>,
    seats: &RangeInclusive<usize>,
    rng: &mut impl Rng,
) -> (Vec<Vec<Member>>, Vec<Member>) {
    let mut by_owner = BTreeMap::<_, Vec<Member>>::new();
    for member in &waiting {
        by_owner.entry(owner(member)).or_default().push(member.clone());
    }
    let mut owners = Vec::from_iter(by_owner.into_values());
    owners.shuffle(rng);

    let seated = |groups: usize| {
        owners.iter().map(|bots| bots.len().min(groups)).sum::<usize>().min(groups * seats.end())
    };
    let mut count = (owners.len() / seats.end()).max(1);
    while seated(count + 1) > seated(count) && seated(count + 1) >= (count + 1) * seats.start() {
        count += 1;
    }
    let total = seated(count);

    // An owner's bots are dealt one after another, and so to different groups.
    let (mut groups, mut unseated, mut dealt) = (vec![Vec::new(); count], Vec::new(), 0);
    for (nth, member) in owners.into_iter().flat_map(|bots| bots.into_iter().enumerate()) {
        if nth < count && dealt < total {
            groups[dealt % count].push(member);
            dealt += 1;
        } else {
            unseated.push(member);
        }
    }
    groups.iter_mut().for_each(|group| group.shuffle(rng));
    (groups, unseated)
}
