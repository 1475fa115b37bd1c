//! Encodes the views that a server sends, for a policy that plays there.

use numpy::PyArray1;
use pyo3::prelude::*;
use tenhertz_shared::rogue::{Terrain, View};

use super::{
    encoding::Encoder,
    menu::Menu,
    scene::{Player, Scene},
};
use crate::value_error;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(module = "tenhertz_train._native")]
pub struct RogueViews {
    encoder: Encoder,
    menu: Menu,
}

#[pymethods]
impl RogueViews {
    #[new]
    fn new(setup: &str, map: &str) -> PyResult<Self> {
        let setup = serde_json::from_str(setup).map_err(value_error)?;
        let terrain = Terrain::new(&serde_json::from_str(map).map_err(value_error)?);
        Ok(Self { encoder: Encoder::new(setup, terrain), menu: Menu::EMPTY })
    }

    /// The view's features and mask.
    fn observe<'py>(
        &mut self,
        py: Python<'py>,
        view: &str,
    ) -> PyResult<(Array<'py, f32>, Array<'py, bool>)> {
        let view: View = serde_json::from_str(view).map_err(value_error)?;
        let setup = &self.encoder.setup;
        let (scene, player) = Scene::of_view(&view, setup)
            .zip(Player::of_view(&view, setup, &self.encoder.kinds))
            .filter(|_| self.encoder.is_on_map(view.you.pos()))
            .ok_or_else(|| value_error("the view does not fit the round's `setup` and map"))?;
        let mut features = vec![0.0; self.encoder.features()];
        self.encoder.encode(&scene, &player, &mut features, &mut self.menu);
        Ok((PyArray1::from_vec(py, features), PyArray1::from_slice(py, &self.menu.mask)))
    }

    /// The action that has this number in the last view observed.
    fn decode(&self, action: i64) -> PyResult<String> {
        serde_json::to_string(&self.menu.action(Menu::check(action)?)).map_err(value_error)
    }
}
