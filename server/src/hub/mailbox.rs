//! What is waiting to be sent to one player. It outlives the player's connections.
//!
//! A newer view replaces one that has not been taken. Results and endings are never dropped: a
//! player who lets too many pile up is removed instead.

use std::{collections::VecDeque, mem, sync::Arc};

use tenhertz_shared::wire::{ActResult, Announcement};

use crate::{
    base::Lateness,
    engine::{Notice, Seated, Snapshot},
    protocol::{Ending, Mail},
};

/// Messages, and results in one message, that may wait. A player who reads has one or two.
const CAPACITY: usize = 4096;

#[derive(Default)]
pub(crate) struct Mailbox {
    queue: VecDeque<Mail>,
    /// Results that are waiting for a tick to carry them.
    results: Vec<ActResult>,
    /// The match at the back of the queue. News of one that the player has since left is dropped.
    posting: Option<u64>,
    /// The match at the front of the queue, and the last frame taken.
    reading: Option<Seated>,
    /// Whether its last match was a round of a world that it has not left.
    pub in_a_world: bool,
    /// Of its newest connection.
    pub lateness: Lateness,
}

impl Mailbox {
    pub fn post(&mut self, notice: Notice) {
        match notice {
            Notice::Waiting(waiting) => self.queue.push_back(Mail::Waiting(waiting)),
            Notice::Error(error) => self.queue.push_back(Mail::Error(error)),
            Notice::Refused(result) => self.results.push(result),
            Notice::Start(seated) => {
                self.posting = Some(seated.snapshot.info.number);
                self.in_a_world = seated.snapshot.info.is_round();
                self.queue.push_back(Mail::Start(seated));
            }
            Notice::Tick(snapshot, result) if self.posting == Some(snapshot.info.number) => {
                if let Some(result) = result {
                    self.lateness.actions += 1;
                    self.lateness.late += u64::from(result.late > 0);
                    self.results.push(result);
                }
                self.post_tick(snapshot);
            }
            Notice::Tick(..) => {}
            Notice::Left(number) => {
                self.in_a_world &= self.posting != Some(number);
                self.post_last(number, Mail::Left);
            }
        }
    }

    pub fn post_announcement(&mut self, announcement: Announcement) {
        self.queue.push_back(Mail::Announcement(announcement));
    }

    pub fn post_end(&mut self, ending: Arc<Ending>) {
        self.post_last(ending.number, Mail::End(ending));
    }

    fn post_last(&mut self, number: u64, mail: Mail) {
        if self.posting.take_if(|posting| *posting == number).is_some() {
            self.queue.push_back(mail);
        }
    }

    fn post_tick(&mut self, snapshot: Arc<Snapshot>) {
        if let Some(Mail::Tick(stale, results)) = self.queue.back_mut() {
            metrics::counter!("tenhertz_skipped_views_total").increment(1);
            *stale = snapshot;
            results.append(&mut self.results);
        } else {
            self.queue.push_back(Mail::Tick(snapshot, mem::take(&mut self.results)));
        }
    }

    pub fn is_overfull(&self) -> bool {
        let carried = match self.queue.back() {
            Some(Mail::Tick(_, results)) => results.len(),
            _ => 0,
        };
        self.queue.len().max(self.results.len() + carried) > CAPACITY
    }

    /// Whether the player has a seat, or has still to be told how a match ended.
    pub fn has_a_match(&self) -> bool {
        self.in_a_world || !self.can_be_left()
    }

    /// Whether the player could go now without forfeiting a match or missing a start or an ending.
    pub fn can_be_left(&self) -> bool {
        (self.posting.is_none() || self.in_a_world)
            && !self.queue.iter().any(|mail| matches!(mail, Mail::Start(_) | Mail::End(_)))
    }

    /// The ending that holds up the queue until its result is stored.
    pub fn held_up_by(&self) -> Option<Arc<Ending>> {
        match self.queue.front() {
            Some(Mail::End(ending)) if !ending.is_released() => Some(ending.clone()),
            _ => None,
        }
    }

    pub fn take(&mut self) -> Option<Mail> {
        let mail = self.queue.pop_front()?;
        match (&mail, &mut self.reading) {
            (Mail::Start(seated), reading) => *reading = Some(seated.clone()),
            (Mail::Tick(snapshot, _), Some(seated)) => seated.snapshot = snapshot.clone(),
            (Mail::End(_) | Mail::Left, reading) => *reading = None,
            _ => {}
        }
        Some(mail)
    }

    /// Prepares for a new connection, which must be told of its match and get a view of it.
    pub fn start_over(&mut self) {
        self.lateness = Lateness::default();
        // These answered the old connection's messages.
        self.queue.retain(|mail| !matches!(mail, Mail::Waiting(_) | Mail::Error(_)));
        let Some(mut seated) = self.reading.take() else { return };
        match self.queue.front() {
            Some(Mail::Left | Mail::Start(_)) => return,
            Some(Mail::Tick(newest, _)) => seated.snapshot = newest.clone(),
            _ => self.queue.push_front(Mail::Tick(seated.snapshot.clone(), Vec::new())),
        }
        self.queue.push_front(Mail::Start(seated));
    }

    /// The match that the player was last told of, unless it is over.
    pub fn reading(&self) -> Option<&Seated> {
        self.reading.as_ref()
    }
}
