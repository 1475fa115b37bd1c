//! One match, from start to end: the real game loop, fed one action from each seat that owes one.

use std::{collections::BTreeMap, fs, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, bail};
use tenhertz_shared::{
    game::{Placing, Seat},
    wire::End,
};

use super::{Fault, Progress, Tournament, player::Player, schedule::Fixture};
use crate::{
    base::{Admission, Identity, Terms},
    engine::{
        Arrangement, Command, Engine, Event, Finished, Member, Pace, PlayerId, Settings, Snapshot,
        TICK,
    },
    replay::{self, ReplayCollector},
};

/// Plays `fixture`, and returns each contender's placing.
pub(super) async fn play(
    tournament: &Tournament,
    fixture: &Fixture,
    players: &mut BTreeMap<usize, Player<'_>>,
    progress: &dyn Progress,
) -> anyhow::Result<Vec<(usize, Placing)>> {
    let mut engine = Engine::new(settings(fixture));
    engine.handle(arrangement(tournament, fixture));
    let replay = replay_path(tournament, fixture).map(|path| (ReplayCollector::default(), path));
    let mut table =
        Table { fixture, players, progress, engine, replay, last: None, out: Vec::new() };
    table.gather().await;

    let mut now = Duration::ZERO;
    loop {
        if let Some(finished) = table.pass_on_events()? {
            return Ok(table.finish(&finished));
        }
        table.collect_actions().await;
        now += TICK;
        table.engine.advance(now);
        // Bundled bots never wait, and Ctrl-C has to get a word in.
        tokio::task::coop::consume_budget().await;
    }
}

struct Table<'a, 't> {
    fixture: &'a Fixture,
    players: &'a mut BTreeMap<usize, Player<'t>>,
    progress: &'a dyn Progress,
    engine: Engine,
    replay: Option<(ReplayCollector, PathBuf)>,
    last: Option<Arc<Snapshot>>,
    /// The contenders that have forfeited, and whether the loop has been told.
    out: Vec<(usize, bool)>,
}

impl<'t> Table<'_, 't> {
    fn player(&mut self, who: usize) -> &mut Player<'t> {
        self.players.get_mut(&who).expect("a contender gets a player before it gets a seat")
    }

    fn is_out(&self, who: usize) -> bool {
        self.out.iter().any(|(out, _)| *out == who)
    }

    fn forfeit(&mut self, who: usize, fault: &Fault) {
        self.progress.forfeited(self.fixture.game, who, fault);
        self.out.push((who, false));
    }

    /// Starts every bot, and only then waits for each, so that they load side by side.
    async fn gather(&mut self) {
        for &(who, seed) in &self.fixture.seats {
            self.player(who).prepare(seed);
        }
        for &(who, _) in &self.fixture.seats {
            if let Err(fault) = self.player(who).ready().await {
                self.forfeit(who, &fault);
            }
        }
    }

    /// Returns the match's ending, if that is among the events.
    fn pass_on_events(&mut self) -> anyhow::Result<Option<Box<Finished>>> {
        for event in self.engine.take_events() {
            if let Some((collector, path)) = &mut self.replay
                && let Some((_, file)) = collector.take(&event)
            {
                fs::write(&path, file)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
            match event {
                Event::Player(PlayerId(who), notice) if !self.is_out(who as usize) => {
                    self.player(who as usize).tell(notice);
                }
                Event::Stepped(snapshot, _) => self.last = Some(snapshot),
                Event::Finished(finished) => return Ok(Some(finished)),
                Event::Closed(_) => bail!("the rules failed in game {}", self.fixture.game + 1),
                _ => {}
            }
        }
        Ok(None)
    }

    async fn collect_actions(&mut self) {
        let turn = self.last.as_ref().and_then(|snapshot| snapshot.turn);
        for (index, &(who, _)) in self.fixture.seats.iter().enumerate() {
            if self.is_out(who) || turn.is_some_and(|turn| turn.seat != Seat::at(index)) {
                continue;
            }
            match self.player(who).answer().await {
                Ok(acts) => acts.into_iter().for_each(|act| self.engine.handle(Command::Act(act))),
                Err(fault) => self.forfeit(who, &fault),
            }
        }
        for (who, told) in self.out.iter_mut().filter(|(_, told)| !told) {
            self.engine.handle(Command::Leave(PlayerId(*who as u64)));
            *told = true;
        }
    }

    fn finish(&mut self, finished: &Finished) -> Vec<(usize, Placing)> {
        let end = End::new(finished.last.info.id(), finished.standings(), false);
        let mut placings = Vec::new();
        for mut placing in finished.placings.iter().copied() {
            let (who, _) = self.fixture.seats[placing.seat.index()];
            if self.is_out(who) {
                placing.forfeit = true;
            } else {
                if placing.forfeit {
                    let fault = self.player(who).fault("made no legal move in time".into());
                    self.forfeit(who, &fault);
                }
                self.player(who).end(&end);
            }
            placings.push((who, placing));
        }
        placings
    }
}

/// Such as `rogue-7-0012-simple-advanced`: the game, the seed, its number and its first seats.
fn replay_path(tournament: &Tournament, fixture: &Fixture) -> Option<PathBuf> {
    let folder = tournament.replays.as_ref()?;
    let (game, seed) = (tournament.rules.info().name, tournament.schedule.seed);
    let labels = fixture.seats.iter().map(|(who, _)| tournament.contenders[*who].label.as_str());
    let (number, labels) = (fixture.game + 1, labels.take(3).collect::<Vec<_>>().join("-"));
    Some(folder.join(format!("{game}-{seed}-{number:04}-{labels}.{}", replay::EXTENSION)))
}

fn settings(fixture: &Fixture) -> Settings {
    Settings {
        pace: Pace::Lockstep,
        lockstep_deadline: Some(TICK),
        pause: Duration::ZERO,
        world_seats: fixture.seats.len(),
        house_wait: None,
        max_rooms: 1,
        max_rooms_per_player: 1,
        // An arranged match brings its own seed.
        key: [0; 32],
        last_match: fixture.game as u64,
        room_prefix: "r".into(),
        season: "".into(),
    }
}

fn arrangement(tournament: &Tournament, fixture: &Fixture) -> Command {
    let member = |&(who, _): &(usize, u64)| {
        let name = tournament.contenders[who].label.clone();
        // Each has an account of its own, so that killing another scores as it does on a ladder.
        let account = Some(who as i64);
        let identity = Identity { key: name.clone(), name, account, bot: None, house: false };
        Member { id: PlayerId(who as u64), who: Arc::new(identity), hired: false }
    };
    Command::Arrange(Box::new(Arrangement {
        rules: Arc::clone(&tournament.rules),
        plan: tournament.plan.clone(),
        terms: Terms::practice(Admission::Arranged, "".into()),
        seed: fixture.seed,
        members: fixture.seats.iter().map(member).collect(),
    }))
}
