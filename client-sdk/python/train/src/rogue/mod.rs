//! Rogue for Python: worlds that are played in this process, and views that come from a server.

mod batch;
mod encoding;
mod features;
mod items;
mod menu;
mod nearest;
mod opponent;
mod scene;
mod settings;
mod shrines;
mod views;
mod world;

use pyo3::prelude::*;
use tenhertz_shared::rogue::refusal;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ROGUE_PARTS", encoding::PARTS)?;
    module.add("SHRINES_PARTS", shrines::PARTS)?;
    module.add("ROGUE_ACTION_GROUPS", menu::GROUPS)?;
    module.add("ROGUE_REFUSALS", Vec::from_iter(refusal::ALL.iter().map(|it| it.reason)))?;
    module.add_class::<batch::RogueBatch>()?;
    module.add_class::<views::RogueViews>()
}
