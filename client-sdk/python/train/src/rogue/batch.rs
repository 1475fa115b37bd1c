//! Many worlds that are stepped together, on several threads and without the GIL.
//!
//! Every rogue environment is one of these. Worlds share nothing that changes, so the number of
//! threads makes no difference to what happens in them.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use numpy::{PyReadonlyArray1, PyReadwriteArray2};
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use tenhertz_shared::game::{AnyAction, Seat};

use super::{
    menu::{ACTIONS, Menu},
    settings::{Settings, count},
    world::{Rows, Tally, World},
};
use crate::{replay, value_error};

const MAX_WORLDS: i64 = 10_000;
/// In all worlds together. Each has about 2 KB of observation.
const MAX_AGENTS: usize = 100_000;
/// In all worlds together. Each has its own copy of the map.
const MAX_OPPONENTS: usize = 10_000;
const MAX_THREADS: i64 = 256;

/// The features, the masks and the tallies, each with a row for every agent.
type Buffers<'py> =
    (PyReadwriteArray2<'py, f32>, PyReadwriteArray2<'py, bool>, PyReadwriteArray2<'py, i64>);

/// A world's seed and history.
type Episode = (u64, Vec<u8>);

#[pyclass(module = "tenhertz_train._native")]
pub struct RogueBatch {
    settings: Arc<Settings>,
    /// Python may share an object between threads, and a bot is not `Sync`.
    worlds: Mutex<Vec<World>>,
    threads: usize,
}

#[pymethods]
impl RogueBatch {
    #[new]
    fn new(
        worlds: i64,
        players: i64,
        opponents: Vec<String>,
        rules: &str,
        round_ticks: Option<i64>,
        map: Option<&str>,
        threads: i64,
    ) -> PyResult<Self> {
        let size = count("worlds", worlds, MAX_WORLDS)?;
        let threads = count("threads", threads, MAX_THREADS)?.min(size);
        let settings = Settings::new(rules, players, opponents, round_ticks, map)?;
        for (what, each, most) in [
            ("players", settings.players, MAX_AGENTS),
            ("opponents", settings.opponents.len(), MAX_OPPONENTS),
        ] {
            if size * each > most {
                return Err(value_error(format!(
                    "worlds times {what} must be at most {most}, not {}",
                    size * each
                )));
            }
        }
        let mut worlds = vec![World::new(&settings, 0, None)];
        let encoder = Arc::clone(&worlds[0].encoder);
        worlds.resize_with(size, || World::new(&settings, 0, Some(&encoder)));
        Ok(Self { settings, worlds: worlds.into(), threads })
    }

    /// Starts each world from its seed, and plays its history.
    fn start(&mut self, py: Python, episodes: Vec<Episode>, buffers: Buffers) -> PyResult<()> {
        let Self { settings, .. } = &*self;
        self.for_each(py, episodes.iter(), buffers, |world, (seed, history), rows| {
            *world = World::new(settings, *seed, Some(&world.encoder));
            world.observe(rows);
            history.chunks_exact(settings.players).for_each(|numbers| world.step(numbers, rows));
        })
    }

    /// Plays every agent's numbered action.
    fn step(
        &mut self,
        py: Python,
        actions: PyReadonlyArray1<i64>,
        buffers: Buffers,
    ) -> PyResult<()> {
        let numbers = actions.as_array().into_iter().map(|&number| Menu::check(number));
        let numbers = numbers.collect::<PyResult<Vec<_>>>()?;
        self.for_each(py, numbers.chunks_exact(self.settings.players), buffers, World::step)
    }

    /// All worlds begin and end together.
    fn is_over(&self) -> PyResult<bool> {
        Ok(self.worlds()?[0].is_over())
    }

    /// What `start` needs to bring back every world as it stands.
    fn episodes(&self) -> PyResult<Vec<Episode>> {
        Ok(self.worlds()?.iter().map(|world| (world.seed, world.history.clone())).collect())
    }

    /// A seat's view, as a server would send it.
    fn view(&self, world: usize, seat: u32) -> PyResult<String> {
        serde_json::to_string(&self.worlds()?[world].frame.view(Seat(seat))).map_err(value_error)
    }

    /// A world's round so far, as an uncompressed replay.
    fn replay(&self, py: Python, world: usize) -> PyResult<Vec<u8>> {
        let (seed, history) = {
            let world = &self.worlds()?[world];
            (world.seed, world.history.clone())
        };
        let Settings { rules, plan, players, .. } = &*self.settings;
        py.detach(|| {
            let mut again = World::new(&self.settings, seed, None);
            let rows = &mut Rows {
                features: &mut vec![0.0; players * again.encoder.features()],
                masks: &mut vec![[false; ACTIONS]; *players],
                tallies: &mut vec![Tally::default(); *players],
            };
            again.observe(rows);
            let ticks = history.chunks_exact(*players).map(|numbers| {
                again.step(numbers, rows);
                again.inputs.iter().map(|input| input.map(|&it| AnyAction::new(it))).collect()
            });
            replay::write(rules, plan, &self.settings.opening(seed), ticks)
        })
    }
}

impl RogueBatch {
    fn worlds(&self) -> PyResult<MutexGuard<'_, Vec<World>>> {
        self.worlds.lock().map_err(|_| PyRuntimeError::new_err("the rules have panicked"))
    }

    /// Calls `work` for each world, with the next of `arguments` and its own rows of the buffers.
    fn for_each<T>(
        &self,
        py: Python,
        arguments: impl ExactSizeIterator<Item = T> + Send,
        (mut features, mut masks, mut tallies): Buffers,
        work: impl Fn(&mut World, T, &mut Rows) + Sync,
    ) -> PyResult<()> {
        let (worlds, players) = (&mut *self.worlds()?, self.settings.players);
        let length = players * worlds[0].encoder.features();
        let features = features.as_slice_mut()?.chunks_exact_mut(length);
        let masks = masks.as_slice_mut()?.as_chunks_mut().0.chunks_exact_mut(players);
        let tallies = tallies.as_slice_mut()?.as_chunks_mut().0.chunks_exact_mut(players);
        let counts = [arguments.len(), features.len(), masks.len(), tallies.len()];
        assert_eq!(counts, [worlds.len(); 4], "`_batch.py` gives the same for each world");
        let rows = features.zip(masks).zip(tallies);
        let rows = rows.map(|((features, masks), tallies)| Rows { features, masks, tallies });

        // Each thread takes the next world when it is free. A pool would not survive a fork.
        let jobs = Mutex::new(worlds.iter_mut().zip(arguments).zip(rows));
        let next = || jobs.lock().expect("taking a job cannot panic").next();
        let run = || {
            while let Some(((world, argument), mut rows)) = next() {
                work(world, argument, &mut rows);
            }
        };
        py.detach(|| {
            thread::scope(|scope| {
                for _ in 1..self.threads {
                    scope.spawn(run);
                }
                run();
            });
        });
        Ok(())
    }
}
