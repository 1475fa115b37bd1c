//! The real rules, stepped from Python with no server between. `tenhertz_train` wraps this module
//! in PettingZoo's and Gymnasium's interfaces, and `_native.pyi` gives its Python types.

mod replay;
mod rogue;
mod turns;

use pyo3::{exceptions::PyValueError, prelude::*};
use tenhertz_shared::game::Entrant;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    rogue::add_to(module)?;
    module.add_class::<turns::TurnMatch>()
}

/// Each agent has an account of its own, as on a ladder, where killing a guest scores nothing.
fn agents(count: usize) -> Vec<Entrant> {
    (0..count).map(|seat| Entrant::new(format!("player_{seat}"), Some(seat as i64))).collect()
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
