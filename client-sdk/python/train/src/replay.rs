//! Makes a replay of an episode by playing it again, so that training pays nothing for recording.

use pyo3::prelude::*;
use tenhertz_shared::{
    encode::{self, TickSource},
    game::{AnyAction, AnyRules, Input, Opening, Placing, Plan},
    replay::{LineWriter, MATCH_BYTES_MAX},
    wire::{End, Standing, WatchStart},
};

use crate::value_error;

/// The name of both the room and the match.
const NAME: &str = "training";

/// The uncompressed replay of the match that has these inputs, one list for each tick.
pub fn write(
    rules: &dyn AnyRules,
    plan: &Plan,
    opening: &Opening,
    ticks: impl Iterator<Item = Vec<Input<AnyAction>>>,
) -> PyResult<Vec<u8>> {
    let names: Vec<_> = opening.entrants.iter().map(|entrant| entrant.name.clone()).collect();
    if let Some(seats) = plan.seats().filter(|seats| !seats.contains(&names.len())) {
        let (least, count) = (seats.start(), names.len());
        return Err(value_error(format!(
            "a replay of these rules needs at least {least} players and opponents, not {count}"
        )));
    }
    let mut game = rules.start(&plan.options, opening).map_err(value_error)?;
    let mut start = WatchStart::default();
    (start.room, start.match_id) = (NAME.into(), NAME.into());
    (start.game, start.players) = (rules.info().name.into(), names.clone());
    start.setup = encode::setup(rules, plan, game.setup());

    let mut text = Vec::new();
    let mut lines = LineWriter::begin(rules, plan, opening, start, &mut text);
    let (mut base, turn_based) = (None, game.turn().is_some());
    for (tick, inputs) in (opening.tick..).zip(std::iter::once(Vec::new()).chain(ticks)) {
        if base.is_some() {
            game.step(tick, &inputs, &mut Vec::new());
        }
        let source =
            TickSource { tick, base, frame: &*game.frame(), turn: game.turn(), turn_based };
        lines.step(&inputs, source, &mut text);
        base = Some(tick);
        if text.len() as u64 > MATCH_BYTES_MAX {
            let most = MATCH_BYTES_MAX >> 20;
            return Err(value_error(format!("the replay would be over {most} MiB unpacked")));
        }
    }
    let standing = |placing: Placing| Standing::new(&names[placing.seat.index()], placing);
    let standings = game.placings().into_iter().map(standing).collect();
    lines.end(End::new(NAME.into(), standings, false), &mut text);
    Ok(text)
}
