//! Turns a finished match into the record that is stored.

use crate::{
    base::now_ms,
    engine::{Activity, Finished},
    games::world_id,
    storage::{MatchRecord, SeatRecord},
};

/// The record of a match that has just ended. The engine has no clock, so it is told `started_ms`.
pub(crate) fn match_record(finished: &Finished, started_ms: u64) -> MatchRecord {
    let (info, roster) = (&finished.last.info, &finished.last.roster);
    let seats = finished.placings.iter().map(|&placing| {
        let who = (*roster[placing.seat.index()].who).clone();
        let Activity { timing, played, .. } = finished.activity[placing.seat.index()];
        let unrated = finished.unrated(placing.seat);
        SeatRecord { who, placing, unrated, played, timing, version: None }
    });
    MatchRecord {
        number: info.number,
        game: info.game().into(),
        variant: info.plan.variant.clone(),
        terms: info.terms.clone(),
        rules_version: info.rules.info().rules_version,
        world: world_id(&*info.rules),
        room: info.room.to_string(),
        options: info.plan.options.clone(),
        seed: info.opening.seed,
        solo: info.rules.info().solo,
        started_ms,
        ended_ms: now_ms(),
        ticks: finished.last.tick - info.opening.tick,
        seats: seats.collect(),
    }
}
