//! One round in play, with its agents and opponents. It knows nothing of Python.

use std::sync::Arc;

use tenhertz_shared::{
    game::{Game, Input, Outcome, Rules, Seat, Tick},
    rogue::{Action, RogueFrame, Round, refusal},
};

use super::{
    encoding::Encoder,
    menu::{ACTIONS, Menu},
    opponent::Opponent,
    scene::{Player, Scene},
    settings::Settings,
};

/// An agent's reward, score and load, and its refusal's place in `refusal::ALL` or -1.
pub type Tally = [i64; 4];

/// Where a world writes what its agents are told, by seat.
pub struct Rows<'a> {
    pub features: &'a mut [f32],
    pub masks: &'a mut [[bool; ACTIONS]],
    pub tallies: &'a mut [Tally],
}

pub struct World {
    settings: Arc<Settings>,
    pub seed: u64,
    /// The number of every agent's action, tick after tick. With the seed, it gives all the rest.
    pub history: Vec<u8>,
    round: Round,
    pub frame: RogueFrame,
    pub encoder: Arc<Encoder>,
    /// By seat, for this frame.
    menus: Vec<Menu>,
    opponents: Vec<Opponent>,
    /// Those of the last step.
    pub inputs: Vec<Input<Action>>,
    outcomes: Vec<Outcome>,
}

impl World {
    /// Starts a round, which must be observed before its first step. It shares the encoder `known`
    /// if the map is the same.
    pub fn new(settings: &Arc<Settings>, seed: u64, known: Option<&Arc<Encoder>>) -> Self {
        let round = settings.rules.start(&settings.options, &settings.opening(seed));
        let mut round = round.expect("the settings were checked");
        let (frame, setup) = (round.frame(), round.setup());
        let seats = (settings.players..).map(Seat::at);
        let map = &frame.world().document().json;
        let opponent =
            |(name, seat): (&String, _)| Opponent::new(name, seat, seed, setup.clone(), map);
        let opponents = settings.opponents.iter().zip(seats).map(opponent).collect();
        let encoder =
            known.filter(|it| setup["map"] == it.setup.map).cloned().unwrap_or_else(|| {
                let setup = serde_json::from_value(setup).expect("the rules' setup can be read");
                Arc::new(Encoder::new(setup, frame.world().terrain().clone()))
            });
        let (history, inputs, outcomes) = Default::default();
        let (settings, menus) = (Arc::clone(settings), vec![Menu::EMPTY; settings.players]);
        Self { settings, seed, history, round, frame, encoder, menus, opponents, inputs, outcomes }
    }

    pub fn is_over(&self) -> bool {
        self.round.is_over()
    }

    /// Plays a tick with the actions that have these `numbers` in the last observations.
    pub fn step(&mut self, numbers: &[u8], rows: &mut Rows) {
        self.history.extend_from_slice(numbers);
        self.inputs.clear();
        for (seat, (menu, &number)) in self.menus.iter().zip(numbers).enumerate() {
            self.inputs.push(Input::Act(Seat::at(seat), menu.action(number)));
        }
        self.inputs.extend(self.opponents.iter_mut().filter_map(|it| it.answer(&self.frame)));
        self.outcomes.clear();
        let tick = (self.history.len() / self.settings.players) as Tick;
        self.round.step(tick, &self.inputs, &mut self.outcomes);
        let before = std::mem::replace(&mut self.frame, self.round.frame());

        self.observe(rows);
        for ([reward, score, ..], was) in rows.tallies.iter_mut().zip(before.players()) {
            *reward = *score - was.score;
        }
        for (seat, outcome) in &self.outcomes {
            if let (Err(why), Some([.., refused])) = (outcome, rows.tallies.get_mut(seat.index())) {
                *refused = refusal::ALL.iter().position(|it| it == why).map_or(-1, |at| at as i64);
            }
        }
    }

    /// Writes every agent's observation, and a tally without a reward or a refusal.
    pub fn observe(&mut self, rows: &mut Rows) {
        let scene = Scene::of_frame(&self.frame);
        let features = rows.features.chunks_exact_mut(self.encoder.features());
        for (seat, (menu, features)) in self.menus.iter_mut().zip(features).enumerate() {
            let player = Player::of_frame(&self.frame, Seat::at(seat), &self.encoder.kinds);
            self.encoder.encode(&scene, &player, features, menu);
            rows.masks[seat] = menu.mask;
            rows.tallies[seat] = [0, self.frame.players()[seat].score, player.figure.load, -1];
        }
    }
}
