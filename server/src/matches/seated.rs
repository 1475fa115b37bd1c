//! One seat of the match runner.

use tenhertz_shared::game::{Seat, Tick};

use super::conduct::Conduct;
use crate::{
    bots::{Fault, Launcher, Received, Stopwatch},
    engine::{Act, PlayerId},
    hub::Mailbox,
    protocol::{
        Mail, SeatCommand, SeatDriver,
        parse::{self, Request},
    },
};

/// Answers to older ticks that are passed on while waiting for one to the newest.
const LATE_ACTS_MAX: usize = 64;

/// A bot in its seat. It is served as a live player is, through a mailbox and a seat driver.
pub(super) struct SeatedBot<'a> {
    pub id: PlayerId,
    pub launcher: &'a mut Launcher,
    pub mailbox: Mailbox,
    driver: SeatDriver,
    /// The tick that it was last sent, if that wants an answer.
    pub owes_answer: Option<Tick>,
    pub has_forfeited: bool,
    pub conduct: Conduct,
}

impl<'a> SeatedBot<'a> {
    pub fn new((index, launcher): (usize, &'a mut Launcher)) -> Self {
        let id = PlayerId(index as u64);
        let (mailbox, driver) = (Mailbox::default(), SeatDriver::new(id, false));
        Self {
            id,
            launcher,
            mailbox,
            driver,
            owes_answer: None,
            has_forfeited: false,
            conduct: Conduct::default(),
        }
    }

    /// `prepared` is what came of preparing its launcher.
    pub async fn ready(&mut self, prepared: Result<(), Fault>) -> Result<(), Fault> {
        prepared?;
        self.launcher.ready().await?;
        self.conduct.started = true;
        self.on_connect();
        Ok(())
    }

    fn on_connect(&mut self) {
        self.driver = SeatDriver::new(self.id, self.launcher.wants_deltas());
        self.mailbox.start_over();
    }

    pub fn send_mail(&mut self) {
        if !self.has_forfeited {
            let mail = std::iter::from_fn(|| self.mailbox.take()).inspect(|mail| {
                if let Mail::Tick(snapshot, results) = mail {
                    results.iter().for_each(|result| self.conduct.count(result));
                    let is_asked = snapshot.wants_answer_from(Seat::at(self.id.0 as usize));
                    self.owes_answer = is_asked.then_some(snapshot.tick);
                }
            });
            self.launcher.send(mail.filter_map(|mail| self.driver.message_for(mail)));
        }
    }

    /// Its actions, up to the one that answers `tick`. With each are the ticks by which it is late.
    pub async fn answer(
        &mut self,
        tick: Tick,
        mut asked: Stopwatch,
    ) -> Result<Vec<(Act, Tick)>, Fault> {
        let mut acts = Vec::new();
        loop {
            match self.launcher.recv(tick, &mut asked).await? {
                Received::Reconnected => {
                    self.on_connect();
                    self.send_mail();
                }
                Received::Act(text) => {
                    let Some(act) = self.parse(&text) else { continue };
                    let is_answer = act.tick >= tick;
                    acts.truncate(LATE_ACTS_MAX);
                    acts.push((act, 0));
                    if is_answer {
                        self.owes_answer = None;
                        return Ok(acts);
                    }
                }
                Received::Decision(sent) => {
                    let parse = |(text, late): (String, Tick)| Some((self.parse(&text)?, late));
                    return Ok(sent.into_iter().filter_map(parse).collect());
                }
            }
        }
    }

    fn parse(&mut self, text: &str) -> Option<Act> {
        let Ok(Request::Act { tick, action }) = parse::request(text, usize::MAX) else {
            return None;
        };
        let (command, error) = self.driver.on_act(tick, action);
        error.into_iter().for_each(|error| self.launcher.refuse(error));
        let Some(SeatCommand::Act(act)) = command else { return None };
        Some(act)
    }
}
