//! One client's actions, from their arrival to their replies. It outlives the client's sockets.
//!
//! Old bots send several actions without waiting, and send the last hundred again after a
//! reconnect. The loop takes one action a tick, so the rest wait here, and repeats are dropped.

use std::{collections::VecDeque, mem};

use super::wire::{Action, Reply, ServerMessage};

/// The original's limit. Past it the oldest action is dropped, and gets no reply.
const MOST_QUEUED: usize = 501;

/// Enough to recognise a full queue and a resent hundred.
const IDS_KEPT: usize = 640;
const REPLIES_KEPT: usize = 128;

#[derive(Default)]
pub(super) struct Backlog {
    queue: VecDeque<(i64, Action)>,
    seen: VecDeque<i64>,
    /// Ids rise, so one above this needs no search.
    highest_seen: Option<i64>,
    /// Ids up to this one were sent before this backlog began.
    forgotten: Option<i64>,
    sent: VecDeque<(i64, Reply)>,
    unsent: Vec<(i64, Reply)>,
}

impl Backlog {
    /// For a client that resumes after it has been forgotten, having sent ids up to `last`.
    pub fn following(last: Option<i64>) -> Self {
        Self { forgotten: last, ..Self::default() }
    }

    /// Queues an action, unless its id has been seen. Returns whether it was new.
    pub fn push(&mut self, id: i64, action: Action) -> bool {
        if Some(id) <= self.forgotten || (Some(id) <= self.highest_seen && self.seen.contains(&id))
        {
            return false;
        }
        self.highest_seen = self.highest_seen.max(Some(id));
        push_bounded(&mut self.seen, id, IDS_KEPT);
        push_bounded(&mut self.queue, (id, action), MOST_QUEUED);
        true
    }

    pub fn pop(&mut self) -> Option<(i64, Action)> {
        self.queue.pop_front()
    }

    /// Keeps a reply for the next frame to go out with.
    pub fn answer(&mut self, id: i64, reply: Reply) {
        self.unsent.push((id, reply));
    }

    /// The replies that have not been sent, which from now on count as sent.
    pub fn take_replies(&mut self) -> Vec<ServerMessage> {
        for &reply in &self.unsent {
            push_bounded(&mut self.sent, reply, REPLIES_KEPT);
        }
        mem::take(&mut self.unsent).into_iter().map(message).collect()
    }

    /// The replies with ids above `last` that were sent, and may have been lost with a socket.
    pub fn sent_after(&self, last: i64) -> Vec<ServerMessage> {
        self.sent.iter().copied().filter(|(id, _)| *id > last).map(message).collect()
    }
}

fn message((message_id, action_response): (i64, Reply)) -> ServerMessage {
    ServerMessage::Reply { message_id, action_response }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queued(backlog: &mut Backlog) -> Vec<i64> {
        std::iter::from_fn(|| backlog.pop()).map(|(id, _)| id).collect()
    }

    #[test]
    fn a_full_queue_drops_its_oldest_and_still_knows_repeats() {
        let mut backlog = Backlog::default();
        assert!((0..600).all(|id| backlog.push(id, Action::Null)));
        assert!(!(0..600).any(|id| backlog.push(id, Action::Null)));
        assert_eq!(queued(&mut backlog), Vec::from_iter(99..600));
    }

    #[test]
    fn ids_may_come_in_any_order() {
        let mut backlog = Backlog::default();
        for id in [5, -1, 3, 5, i64::MIN, 3] {
            backlog.push(id, Action::Null);
        }
        assert_eq!(queued(&mut backlog), [5, -1, 3, i64::MIN]);
    }

    #[test]
    fn a_forgotten_client_does_not_play_its_old_actions_again() {
        let mut backlog = Backlog::following(Some(99));
        for id in 0..102 {
            backlog.push(id, Action::Null);
        }
        assert_eq!(queued(&mut backlog), [100, 101]);
    }
}
