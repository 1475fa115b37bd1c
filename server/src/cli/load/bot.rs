//! The load generator's player. It roams, picks fights and hits back, with no map and no search.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tenhertz_shared::rogue::{Action, Dir, Id, Pos};

use super::{
    MessageKind,
    scan::{self, Fields},
};

/// Whole views are long and change little, so only one in this many is searched for a monster.
const LOOK_EVERY: u64 = 16;
/// The ticks after which a chase without a blow is given up.
const CHASE_TICKS: u32 = 50;

pub(super) struct LoadBot {
    rng: ChaCha8Rng,
    me: u32,
    pos: Pos,
    dead: bool,
    heading: Dir,
    /// Ticks for which it keeps its heading even in a chase, to get round an obstacle.
    detour: u32,
    target: Option<Target>,
    attacked: bool,
}

struct Target {
    id: u32,
    pos: Pos,
    ticks_left: u32,
}

impl LoadBot {
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (heading, pos) = (any_dir(&mut rng), Pos::default());
        Self { rng, me: 0, pos, dead: false, heading, detour: 0, target: None, attacked: false }
    }

    /// Reads a tick message and chooses the answer.
    pub fn play(&mut self, tick: u64, text: &str) -> (MessageKind, Action) {
        let was_at = self.pos;
        let whole = self.find_self(text);
        let results = text.rsplit_once(r#""results":"#).map_or("", |(_, results)| results);
        let fought = self.attacked && results.contains(r#""ok":true"#);
        if results.contains(r#""ok":false"#) {
            self.rethink();
        }
        self.follow_quarry(text, fought);
        if self.target.is_none()
            && (!whole || (tick + u64::from(self.me)).is_multiple_of(LOOK_EVERY))
        {
            let nearest = scan::monsters(text).min_by_key(|(_, pos)| pos.distance(self.pos));
            self.target = nearest.map(|(id, pos)| Target { id, pos, ticks_left: CHASE_TICKS });
        }
        let action = self.choose();
        self.attacked = matches!(action, Action::Attack { .. });
        (MessageKind::Tick { moved: self.pos != was_at, fought }, action)
    }

    /// Returns whether the view is whole, as it is when it gives our id.
    fn find_self(&mut self, text: &str) -> bool {
        let Some(you) = scan::after(text, r#""you":{"#).map(Fields::of) else { return false };
        let id = you.number(r#""id":"#);
        self.me = id.unwrap_or(self.me);
        self.pos = you.moved_from(self.pos);
        self.dead = you.number(r#""hp":"#).map_or(self.dead, |hp: i32| hp == 0);
        id.is_some()
    }

    /// After a refusal: the target is out of reach, or the way is blocked.
    fn rethink(&mut self) {
        if self.attacked {
            self.target = None;
        } else {
            (self.heading, self.detour) = (any_dir(&mut self.rng), self.rng.random_range(2..8));
        }
    }

    fn follow_quarry(&mut self, text: &str, fought: bool) {
        if !fought && let Some(id) = scan::attacker(text, self.me) {
            self.target = Some(Target { id, pos: self.pos, ticks_left: CHASE_TICKS });
        }
        let Some(target) = &mut self.target else { return };
        let news = scan::creature(text, target.id);
        target.pos = news.map_or(target.pos, |news| news.moved_from(target.pos));
        target.ticks_left = if fought { CHASE_TICKS } else { target.ticks_left - 1 };
        if target.ticks_left == 0 || self.dead || news.is_some_and(Fields::is_dead) {
            self.target = None;
        }
    }

    fn choose(&mut self) -> Action {
        let here = self.pos;
        match &self.target {
            _ if self.dead => return Action::Wait,
            Some(target) if here.distance(target.pos) <= 1 => {
                return Action::Attack { target: Id(target.id) };
            }
            _ if self.detour > 0 => self.detour -= 1,
            Some(target) => {
                let (dx, dy) = (target.pos.x - here.x, target.pos.y - here.y);
                self.heading = match (dx.abs() > dy.abs(), dx > 0, dy > 0) {
                    (true, true, _) => Dir::East,
                    (true, false, _) => Dir::West,
                    (false, _, true) => Dir::South,
                    (false, _, false) => Dir::North,
                };
            }
            None if self.rng.random_ratio(1, 30) => self.heading = any_dir(&mut self.rng),
            None => {}
        }
        Action::Step { dir: self.heading }
    }
}

fn any_dir(rng: &mut ChaCha8Rng) -> Dir {
    Dir::ALL[rng.random_range(0..Dir::ALL.len())]
}
