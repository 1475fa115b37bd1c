//! The match runner: one match off the live loop, from its specification to its record.
//!
//! It runs the real engine, and lets it step only once every seat that owes an action has given
//! one. So the result follows from the seed and from what the bots say, however busy the machine.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use anyhow::{bail, ensure};
use futures::future::join_all;
use tenhertz_shared::game::{AnyRules, Plan, Seat, Tick};

use super::{conduct::Conduct, seated::SeatedBot, stats::Stats};
use crate::{
    base::{Identity, Terms, now_ms},
    bots::{Fault, Launcher, Stopwatch, sandbox::Report},
    engine::{
        Act, Arrangement, Command, Engine, Event, Finished, Member, Pace, PlayerId, Settings, TICK,
    },
    hub::match_record,
    protocol::Ending,
    replay::ReplayCollector,
    storage::MatchRecord,
};

/// Everything that decides a match, except what its bots do.
pub(crate) struct MatchSpec {
    pub number: u64,
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    pub terms: Terms,
    pub seed: u64,
    /// By seat: who plays, under a name that no other has, and a seed for its own chance.
    pub seats: Vec<(Identity, u64)>,
    /// Every action takes effect this many ticks late.
    pub lag: Tick,
    pub wants_replay: bool,
    /// Whether the replay is to have the bots' debug notes. One that a server stores must not.
    pub keeps_notes: bool,
}

pub(crate) struct MatchOutcome {
    pub record: MatchRecord,
    /// The file, if it was asked for and is within the limits on a replay.
    pub replay: Option<Vec<u8>>,
    /// By seat.
    pub conduct: Vec<Conduct>,
    /// By seat.
    pub stats: Vec<Stats>,
    /// By seat. Only a sandboxed bot has one.
    pub reports: Vec<Option<Report>>,
}

/// Something that a bot's author should be told.
pub(crate) enum Incident<'a> {
    Forfeit(&'a Fault),
    /// It sent something malformed, and got this error. The text may quote the bot.
    Mistake(&'a str),
}

/// Plays `spec` with one launcher for each seat. `on_incident` hears of each as it happens.
///
/// An error is no bot's fault, and the match can be played again.
pub(crate) async fn run_match(
    spec: MatchSpec,
    launchers: Vec<&mut Launcher>,
    on_incident: &dyn Fn(Seat, Incident),
) -> anyhow::Result<MatchOutcome> {
    let names: HashSet<_> = spec.seats.iter().map(|(who, _)| &who.name).collect();
    ensure!(names.len() == spec.seats.len(), "two seats have the same name");
    let mut seats: Vec<_> = launchers.into_iter().enumerate().map(SeatedBot::new).collect();
    let prepared = join_all(seats.iter_mut().map(|seat| seat.launcher.prepare())).await;
    // Every bot is started before any is waited for, so that they load side by side.
    seats.iter_mut().zip(&spec.seats).for_each(|(seat, (_, seed))| seat.launcher.launch(*seed));
    let readiness = seats.iter_mut().zip(prepared).map(|(seat, prepared)| seat.ready(prepared));
    let readiness = join_all(readiness).await;

    let started_ms = now_ms();
    let mut game = OfflineMatch::start(spec, seats, on_incident);
    for (index, ready) in readiness.into_iter().enumerate() {
        if let Err(fault) = ready {
            game.forfeit(index, &fault)?;
        }
    }
    loop {
        if let Some(finished) = game.deliver_events()? {
            return game.finish(&finished, started_ms).await;
        }
        game.collect_actions().await?;
        game.step();
        // Bundled bots never wait, and a request to stop must still be noticed.
        tokio::task::coop::consume_budget().await;
    }
}

struct OfflineMatch<'a> {
    engine: Engine,
    /// The steps taken so far.
    tick: Tick,
    lag: Tick,
    /// Actions on their way, each with the tick after which it arrives, soonest first.
    in_flight: VecDeque<(Tick, Act)>,
    seats: Vec<SeatedBot<'a>>,
    on_incident: &'a dyn Fn(Seat, Incident),
    collector: Option<ReplayCollector>,
    replay: Option<Vec<u8>>,
}

impl<'a> OfflineMatch<'a> {
    fn start(
        spec: MatchSpec,
        seats: Vec<SeatedBot<'a>>,
        on_incident: &'a dyn Fn(Seat, Incident),
    ) -> Self {
        let MatchSpec { number, rules, plan, terms, seed, lag, wants_replay, keeps_notes, .. } =
            spec;
        let collector = wants_replay.then(|| match keeps_notes {
            true => ReplayCollector::with_notes(spec.seats.iter().map(|(who, _)| who.name.clone())),
            false => ReplayCollector::default(),
        });
        let mut engine = Engine::new(Settings {
            // The clock is ours to move, so to the engine no bot is ever slow.
            pace: Pace::Realtime,
            lockstep_deadline: None,
            pause: TICK,
            world_seats: seats.len(),
            house_wait: None,
            max_rooms: 1,
            max_rooms_per_player: 1,
            max_opponents: 0,
            // An arranged match brings its own seed.
            key: [0; 32],
            last_match: number - 1,
            room_prefix: "r".into(),
            season: terms.season.clone(),
        });
        let members = spec.seats.into_iter().zip(&seats);
        let members = members.map(|((who, _), seat)| Member::new(seat.id, Arc::new(who)));
        let members = members.collect();
        engine.handle(Command::Arrange(Box::new(Arrangement {
            rules,
            plan,
            terms,
            seed,
            members,
        })));
        let in_flight = VecDeque::new();
        Self { engine, tick: 0, lag, in_flight, seats, on_incident, collector, replay: None }
    }

    fn forfeit(&mut self, index: usize, fault: &Fault) -> anyhow::Result<()> {
        ensure!(!fault.is_runners, "a bot {fault}");
        (self.on_incident)(Seat::at(index), Incident::Forfeit(fault));
        self.seats[index].has_forfeited = true;
        self.engine.handle(Command::Leave(self.seats[index].id));
        Ok(())
    }

    /// Sends each seat what the last step has for it, unless that step ended the match.
    fn deliver_events(&mut self) -> anyhow::Result<Option<Box<Finished>>> {
        for event in self.engine.take_events() {
            if let Some((_, file)) = self.collector.as_mut().and_then(|c| c.take(&event)) {
                self.replay = Some(file);
            }
            match event {
                Event::Player(PlayerId(index), notice) => {
                    self.seats[index as usize].mailbox.post(notice)
                }
                Event::Finished(finished) => return Ok(Some(finished)),
                Event::Closed(_) => bail!("the rules failed"),
                _ => {}
            }
        }
        // A busy bot's mailbox keeps only the newest view, as a slow bot's does live.
        let idle = self.seats.iter_mut().filter(|seat| !seat.launcher.is_busy(self.tick));
        idle.for_each(SeatedBot::send_mail);
        Ok(None)
    }

    /// Waits for all the seats that must act, with one start for their deadlines.
    async fn collect_actions(&mut self) -> anyhow::Result<()> {
        let asked = Stopwatch::start();
        let answers = self.seats.iter_mut().enumerate().filter_map(|(index, seat)| {
            let tick = seat.owes_answer.take()?;
            Some(async move { (index, seat.answer(tick, asked).await) })
        });
        for (index, answer) in join_all(answers).await {
            if let (Some(error), Ok(_)) = (self.seats[index].launcher.take_mistake(), &answer) {
                (self.on_incident)(Seat::at(index), Incident::Mistake(&error));
            }
            if let Some(collector) = &mut self.collector
                && let Some(note) = self.seats[index].launcher.take_note()
            {
                collector.take_note(Seat::at(index), note);
            }
            match answer {
                Ok(acts) => {
                    for (act, late) in acts {
                        let due = self.tick + self.lag + late;
                        let place = self.in_flight.partition_point(|(other, _)| *other <= due);
                        self.in_flight.insert(place, (due, act));
                    }
                }
                Err(fault) => self.forfeit(index, &fault)?,
            }
        }
        Ok(())
    }

    fn step(&mut self) {
        while let Some((_, act)) = self.in_flight.pop_front_if(|(due, _)| *due <= self.tick) {
            self.engine.handle(Command::Act(act));
        }
        self.tick += 1;
        self.engine.advance(TICK * self.tick as u32);
    }

    async fn finish(
        mut self,
        finished: &Finished,
        started_ms: u64,
    ) -> anyhow::Result<MatchOutcome> {
        let (mut record, ending) =
            (match_record(finished, started_ms), Arc::new(Ending::new(finished)));
        for placing in record.seats.iter_mut().map(|seat| &mut seat.placing) {
            let seat = &mut self.seats[placing.seat.index()];
            seat.mailbox.post_end(ending.clone());
            seat.send_mail();
            if let Err(fault) = seat.launcher.finish(self.tick).await {
                bail!("a bot {fault}");
            }
            if placing.forfeit && !seat.has_forfeited {
                let fault = seat.launcher.describe("made no legal move in time".into());
                (self.on_incident)(placing.seat, Incident::Forfeit(&fault));
            }
            // The rules miss a forfeit in the step that ends the match.
            placing.forfeit |= seat.has_forfeited;
        }
        let reports = self.seats.iter_mut().map(|seat| seat.launcher.take_report()).collect();
        let conduct = self.seats.into_iter().map(|seat| seat.conduct).collect();
        Ok(MatchOutcome {
            record,
            replay: self.replay,
            conduct,
            stats: Stats::of(finished),
            reports,
        })
    }
}
