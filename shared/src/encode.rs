//! Writes what every game's messages have in common. Not a public interface.
//!
//! A tick is put together by hand around the bytes of its frame, which are never parsed again.

use serde_json::Value;

use crate::{
    game::{AnyRules, Audience, Frame, Plan, TICK_MS, Tick, Turn, write_json},
    wire::ActResult,
};

/// The `setup` in `start`: a game's `own`, and what every game's has.
pub fn setup(rules: &dyn AnyRules, plan: &Plan, own: Value) -> Value {
    let mut setup = plan.options.as_object().cloned().unwrap_or_default();
    setup.insert("variant".into(), plan.variant.as_str().into());
    setup.insert("rules_version".into(), rules.info().rules_version.into());
    setup.insert("tick_ms".into(), TICK_MS.into());
    if let Value::Object(own) = own {
        setup.extend(own);
    }
    Value::Object(setup)
}

/// What a `tick` message is written from.
#[derive(Clone, Copy)]
pub struct TickSource<'a> {
    pub tick: Tick,
    /// The tick of the frame before, from which this one's deltas lead.
    pub base: Option<Tick>,
    pub frame: &'a dyn Frame,
    pub turn: Option<Turn>,
    /// Whether the match has turns, even if it is now over.
    pub turn_based: bool,
}

impl TickSource<'_> {
    /// Appends a `tick`. It is a delta if the reader holds the frame before as `held` and the game
    /// has one, and otherwise whole: that is how joining, reconnecting and lagging all recover.
    pub fn write(
        &self,
        audience: Audience,
        held: Option<Tick>,
        results: &[ActResult],
        out: &mut Vec<u8>,
    ) {
        out.extend_from_slice(br#"{"type":"tick""#);
        number(br#","tick":"#, self.tick, out);
        if !self.write_delta(audience, held, out) {
            out.extend_from_slice(br#","view":"#);
            self.frame.write_view(audience, out);
        }
        if let Audience::Player(seat) = audience {
            out.extend_from_slice(br#","results":"#);
            write_json(results, out);
            if self.turn_based {
                out.extend_from_slice(br#","your_turn":"#);
                write_json(&self.turn.is_some_and(|turn| turn.seat == seat), out);
            }
        }
        if let Some(turn) = self.turn {
            number(br#","to_move":"#, turn.seat.0.into(), out);
            number(br#","deadline":"#, turn.deadline, out);
        }
        out.push(b'}');
    }

    fn write_delta(&self, audience: Audience, held: Option<Tick>, out: &mut Vec<u8>) -> bool {
        let Some(base) = self.base.filter(|base| Some(*base) == held) else { return false };
        let before = out.len();
        number(br#","base":"#, base, out);
        out.extend_from_slice(br#","delta":"#);
        let written = self.frame.write_delta(audience, out);
        if !written {
            out.truncate(before);
        }
        written
    }
}

fn number(key: &[u8], value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(key);
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
