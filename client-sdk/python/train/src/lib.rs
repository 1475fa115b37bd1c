//! The real rules, stepped from Python with no server between. `tenhertz_train` wraps this module
//! in PettingZoo's and Gymnasium's interfaces, and `_native.pyi` gives its Python types.

mod encoding;
mod rogue;
mod scene;
mod turns;

use pyo3::{exceptions::PyValueError, prelude::*};
use tenhertz_shared::game::{Entrant, Opening};

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ROGUE_PARTS", encoding::PARTS)?;
    module.add("ROGUE_ACTION_GROUPS", encoding::ACTION_GROUPS)?;
    module.add_class::<rogue::RogueRound>()?;
    module.add_class::<rogue::RogueViews>()?;
    module.add_class::<turns::TurnMatch>()
}

/// Each player has an account of its own, as on a ladder, where killing a guest scores nothing.
fn opening(seed: u64, players: usize) -> Opening {
    let entrant = |seat| Entrant::new(format!("player_{seat}"), Some(seat as i64));
    Opening::new(seed, 0, (0..players).map(entrant).collect())
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
