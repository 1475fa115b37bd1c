//! One round of a stage: the break, waiting for the entrants, the draw, the play and the storing.

use std::{collections::HashMap, time::Duration};

use tenhertz_sdk::bots;
use tenhertz_shared::game::Plan;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::{
    Results, Stages,
    definition::{group_size, opponents},
};
use crate::{
    base::now_ms,
    engine::{Lobby, Member},
    hub::report_stored,
    matches::draw::{Draw, GroupSize},
    storage::{Attendance, Stage, Status, StoreError},
};

/// The longest break between two rounds of a game whose matches take seconds.
const SHORT_PAUSE: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// The entrants who have come, by their index in [`Results::entrants`].
type Present = HashMap<usize, Member>;

impl Stages {
    /// Plays and stores the round after those that `stage` has played. If the round is given up or
    /// cut, nothing is stored, and so the supervisor will begin it again.
    pub(super) async fn play_round(
        &self,
        stage: &Stage,
        lobby: &Lobby,
        give_up: &CancellationToken,
    ) -> Result<(), StoreError> {
        let size = group_size(stage, &lobby.plan);
        let gathered = give_up.run_until_cancelled(self.gather(stage, lobby, size)).await;
        let Some((results, present)) = gathered.transpose()? else { return Ok(()) };
        if present.is_empty() || !self.store.set_next_round(stage, None).await? {
            return Ok(());
        }

        let is_present = |entrant| present.contains_key(&entrant);
        let draw = draw_round(stage, &results, size, is_present).await;
        let (name, round) = (&stage.name, lobby.stage.round);
        let absent = results.entrants.len() - present.len();
        info!(stage = name, round, groups = draw.groups.len(), absent, "a round is starting");

        let groups = self.seat(stage, lobby, &draw, &present);
        let Some(finished) = self.services.hub.play_round(stage.id, groups).await else {
            warn!(stage = name, round, "a round was cut, and does not count");
            return Ok(());
        };
        let (records, receipts): (Vec<_>, Vec<_>) = finished.into_iter().unzip();
        let attendance = attendance(round, &results, is_present, &draw);
        let is_stored = loop {
            match self.store.record_round(stage, &attendance, &records).await {
                Err(error) if error.is_transient() => sleep(RETRY_AFTER).await,
                outcome => break outcome?,
            }
        };
        if is_stored {
            records
                .iter()
                .zip(receipts)
                .for_each(|(record, receipt)| report_stored(record, receipt));
            info!(stage = name, round, of = stage.rounds, "stored a round");
        }
        Ok(())
    }

    /// Waits out the break, and then a while for any entrant who was not absent last time. With no
    /// one there it waits for ever, so that an outage uses up no rounds.
    async fn gather(
        &self,
        stage: &Stage,
        lobby: &Lobby,
        size: GroupSize,
    ) -> Result<(Results, Present), StoreError> {
        let is_quick =
            stage.played > 0 && lobby.plan.seats().is_some() && lobby.plan.length.is_none();
        let pause = if is_quick { self.pause.min(SHORT_PAUSE) } else { self.pause };
        self.store.set_next_round(stage, Some(now_ms() + pause.as_millis() as u64)).await?;
        sleep(pause).await;

        let results = self.results(stage).await?;
        let (indexes, expected) = (results.indexes(), results.expected());
        let present = |waiting: &HashMap<i64, Vec<Member>>| -> Present {
            let members = waiting.get(&stage.id).into_iter().flatten();
            members.filter_map(|it| Some((*indexes.get(&it.who.account?)?, it.clone()))).collect()
        };
        let is_complete = |present: Present| {
            present.len() >= size.least() && expected.iter().all(|it| present.contains_key(it))
        };
        let mut waiting = self.services.hub.stages().waiting();
        _ = waiting.wait_for(|waiting| !present(waiting).is_empty()).await;
        _ = timeout(self.wait, waiting.wait_for(|waiting| is_complete(present(waiting)))).await;
        let present = present(&waiting.borrow());
        Ok((results, present))
    }

    /// The players of each match, in seat order.
    fn seat(
        &self,
        stage: &Stage,
        lobby: &Lobby,
        draw: &Draw,
        present: &Present,
    ) -> Vec<Vec<Member>> {
        let seed = self.house.seed_of(&format!("{} {}", stage.name, lobby.stage.round));
        let bots = |bot: &str, count| self.house.hire(lobby.rules.info().name, bot, count, seed);
        let seat_group = |group: &Vec<usize>| {
            with_opponents(
                stage,
                &lobby.plan,
                group.iter().map(|entrant| present[entrant].clone()).collect(),
                bots,
            )
        };
        draw.groups.iter().map(seat_group).collect()
    }
}

/// The groups of the round after those that `stage` has played.
pub(super) async fn draw_round(
    stage: &Stage,
    results: &Results,
    size: GroupSize,
    is_present: impl Fn(usize) -> bool,
) -> Draw {
    // A round robin needs the same seed in every round, and a draw is no secret.
    let (history, seed) = (results.history(), stage.id.cast_unsigned());
    let came = Vec::from_iter((0..results.entrants.len()).filter(|&entrant| is_present(entrant)));
    let draw = tokio::task::spawn_blocking(move || history.draw(&came, size, seed));
    draw.await.expect("a draw does not panic")
}

/// Adds the copies of a bundled bot that the stage is played against, if it is. The entrant's seat
/// then changes from round to round. A group that is too small for a match gets copies of the weakest.
pub(super) fn with_opponents<Player>(
    stage: &Stage,
    plan: &Plan,
    mut players: Vec<Player>,
    copies_of: impl Fn(&str, usize) -> Vec<Player>,
) -> Vec<Player> {
    if let Some(bot) = &stage.against {
        players.extend(copies_of(bot, opponents(stage)));
        players.rotate_right((stage.played % stage.seats) as usize);
    } else if let Some(missing @ 1..) = plan.min_seats.map(|it| it.saturating_sub(players.len()))
        && let Some(weakest) = bots::catalog().iter().find(|bot| bot.game == stage.game)
    {
        players.extend(copies_of(weakest.name, missing));
    }
    players
}

pub(super) fn attendance(
    round: u32,
    results: &Results,
    is_present: impl Fn(usize) -> bool,
    draw: &Draw,
) -> Vec<Attendance> {
    let status = |index| match (is_present(index), draw.byes.contains(&index)) {
        (false, _) => Status::Absent,
        (true, false) => Status::Seated,
        (true, true) if draw.groups.is_empty() => Status::Walkover,
        (true, true) => Status::Bye,
    };
    let accounts = results.entrants.iter().map(|entrant| entrant.account).enumerate();
    accounts.map(|(index, account)| Attendance { round, account, status: status(index) }).collect()
}
