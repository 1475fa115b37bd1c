//! Rogue for Python: a round played in this process, and views that come from a server.

use pyo3::{prelude::*, types::PyByteArray};
use tenhertz_shared::{
    game::{Game, Input, Rules, Seat, Tick},
    rogue::{Action, Options, Rogue, RogueFrame, Round, Terrain, View, World},
};

use crate::{
    encoding::{Encoder, Menu},
    opening,
    scene::Scene,
    value_error,
};

const MAP: &str = include_str!("../../../../map.txt");
const MONSTERS: &str = include_str!("../../../../resources/monsters.json");
const ITEMS: &str = include_str!("../../../../resources/items.json");

/// A server's default: five minutes.
const ROUND_TICKS: Tick = 3000;
const MAX_PLAYERS: i64 = 10_000;

/// Bytes that NumPy takes over without a copy.
type Buffer<'py> = Bound<'py, PyByteArray>;

#[pyclass(module = "tenhertz_train._native")]
pub struct RogueRound {
    rules: Rogue,
    options: Options,
    round: Round,
    frame: RogueFrame,
    tick: Tick,
    encoder: Encoder,
    /// By seat, as of the last observation.
    menus: Vec<Menu>,
    /// Kept between steps for its capacity.
    features: Vec<f32>,
}

#[pymethods]
impl RogueRound {
    #[new]
    fn new(players: i64, round_ticks: Option<i64>, map: Option<&str>) -> PyResult<Self> {
        if !(1..=MAX_PLAYERS).contains(&players) {
            return Err(value_error(format!(
                "players must be from 1 to {MAX_PLAYERS}, not {players}"
            )));
        }
        let ticks = round_ticks.map_or(Ok(ROUND_TICKS), Tick::try_from);
        let options = Options::lasting(ticks.map_err(|_| value_error("round_ticks is negative"))?);
        let world = World::parse(map.unwrap_or(MAP), MONSTERS, ITEMS).map_err(value_error)?;
        let terrain = world.terrain().clone();
        let rules = Rogue::new(world, ROUND_TICKS);
        let mut round =
            rules.start(&options, &opening(0, players as usize)).map_err(value_error)?;
        let setup = serde_json::from_value(round.setup()).map_err(value_error)?;
        Ok(Self {
            frame: round.frame(),
            tick: 0,
            encoder: Encoder { setup, terrain },
            menus: vec![Menu::new(); players as usize],
            features: Vec::new(),
            rules,
            options,
            round,
        })
    }

    fn restart(&mut self, seed: u64) -> PyResult<()> {
        let opening = opening(seed, self.menus.len());
        self.round = self.rules.start(&self.options, &opening).map_err(value_error)?;
        (self.frame, self.tick) = (self.round.frame(), 0);
        Ok(())
    }

    /// Plays each seat's numbered action, and returns the seats refused, with the reasons.
    fn step(&mut self, actions: Vec<i64>) -> PyResult<Vec<(u32, &'static str)>> {
        let chosen = self.menus.iter().zip(actions).enumerate();
        let inputs =
            chosen.map(|(seat, (menu, n))| Ok(Input::Act(Seat::at(seat), decode(menu, n)?)));
        let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
        let mut outcomes = Vec::with_capacity(inputs.len());
        self.tick += 1;
        self.round.step(self.tick, &inputs, &mut outcomes);
        self.frame = self.round.frame();
        let refused =
            outcomes.into_iter().filter_map(|(seat, it)| Some((seat.0, it.err()?.reason)));
        Ok(refused.collect())
    }

    /// Every seat's features, mask and score.
    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<(Buffer<'py>, Buffer<'py>, Vec<i64>)> {
        self.features.clear();
        for (seat, menu) in self.menus.iter_mut().enumerate() {
            let scene = Scene::of_frame(&self.frame, Seat::at(seat)).expect("every seat is dealt");
            self.encoder.encode(&scene, &mut self.features, menu);
        }
        let scores = self.frame.players().iter().map(|player| player.score).collect();
        Ok((floats(py, &self.features)?, masks(py, &self.menus), scores))
    }

    fn is_over(&self) -> bool {
        self.round.is_over()
    }

    /// A seat's view, as a server would send it.
    fn view(&self, seat: u32) -> PyResult<String> {
        serde_json::to_string(&self.frame.view(Seat(seat))).map_err(value_error)
    }

    /// The `setup` and the terrain document, as a server would send them.
    fn documents(&self) -> (String, &str) {
        (self.round.setup().to_string(), &self.frame.world().document().json)
    }
}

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
        Ok(Self { encoder: Encoder { setup, terrain }, menu: Menu::new() })
    }

    /// The view's features and mask.
    fn observe<'py>(
        &mut self,
        py: Python<'py>,
        view: &str,
    ) -> PyResult<(Buffer<'py>, Buffer<'py>)> {
        let view: View = serde_json::from_str(view).map_err(value_error)?;
        let scene = Scene::of_view(&view, &self.encoder.setup);
        let scene = scene.ok_or_else(|| value_error("the view names a kind that `setup` lacks"))?;
        let mut features = Vec::new();
        self.encoder.encode(&scene, &mut features, &mut self.menu);
        Ok((floats(py, &features)?, masks(py, std::slice::from_ref(&self.menu))))
    }

    /// The action that has this number in the last view observed.
    fn decode(&self, action: i64) -> PyResult<String> {
        serde_json::to_string(&decode(&self.menu, action)?).map_err(value_error)
    }
}

/// A masked action waits, so that a policy without a mask can still play.
fn decode(menu: &Menu, number: i64) -> PyResult<Action> {
    match usize::try_from(number).ok().and_then(|index| menu.get(index)) {
        Some(action) => Ok(action.unwrap_or(Action::Wait)),
        None => {
            let last = menu.len().saturating_sub(1);
            Err(value_error(format!("an action must be from 0 to {last}, not {number}")))
        }
    }
}

fn floats<'py>(py: Python<'py>, values: &[f32]) -> PyResult<Buffer<'py>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        for (chunk, value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
            *chunk = value.to_ne_bytes();
        }
        Ok(())
    })
}

fn masks<'py>(py: Python<'py>, menus: &[Menu]) -> Buffer<'py> {
    let mut legal = Vec::with_capacity(menus.iter().map(Vec::len).sum());
    for menu in menus {
        legal.extend(menu.iter().map(|action| u8::from(action.is_some())));
    }
    PyByteArray::new(py, &legal)
}
