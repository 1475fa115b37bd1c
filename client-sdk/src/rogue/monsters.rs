//! What a bot remembers of monsters: those that have left its view, and what stands at each post.

use std::collections::BTreeMap;

use tenhertz_shared::{game::Tick, rogue::Window};

use super::{Creature, Id, Pos, Setup, Terrain, View, World};

/// A living monster, as you last saw it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sighting<'w> {
    /// The monster.
    pub creature: &'w Creature,
    /// 0 while it is in view.
    pub ticks_ago: Tick,
}

/// A tile at which a guard or a sentry appears.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Post<'w> {
    /// The tile.
    pub pos: Pos,
    /// The monster that you last saw there, as it was when you first saw it.
    pub monster: Option<&'w Creature>,
    /// The ticks until a killed monster is replaced: exact if you saw it die, and otherwise the
    /// most that it can take. 0 unless the post is known to be empty.
    pub returns_in: Tick,
}

#[derive(Clone, Debug, Default)]
pub(super) struct MonsterMemory {
    /// Each with the `ticks_left` when it was last in view.
    out_of_view: BTreeMap<Id, (Creature, Tick)>,
    posts: Vec<PostMemory>,
}

#[derive(Clone, Debug)]
struct PostMemory {
    pos: Pos,
    monster: Option<Creature>,
    /// The `ticks_left` when it was found to be empty.
    emptied_at: Option<Tick>,
}

impl MonsterMemory {
    pub fn new(terrain: &Terrain) -> Self {
        let post = |pos| PostMemory { pos, monster: None, emptied_at: None };
        let posts = terrain.marked(|tile| tile.post).into_iter().map(post).collect();
        Self { posts, ..Self::default() }
    }

    /// Keeps the living monsters of `view` that the next view no longer has.
    pub fn remember(&mut self, view: &View, is_gone: impl Fn(Id) -> bool) {
        let gone = view.creatures.iter().filter(|it| is_gone(it.id));
        let monsters = gone.filter(|it| it.is_alive() && !it.is_player());
        self.out_of_view.extend(monsters.map(|it| (it.id, (it.clone(), view.ticks_left))));
    }

    /// Takes in the server's next view, which shows `window`.
    pub fn observe(&mut self, view: &View, window: Window, setup: &Setup) {
        self.out_of_view
            .retain(|&id, (was, _)| !window.contains(was.pos()) && view.creature(id).is_none());
        for index in 0..self.posts.len() {
            let post = &self.posts[index];
            let known = post.monster.as_ref().and_then(|monster| view.creature(monster.id));
            let is_watched = window.contains(post.pos);
            if known.is_some_and(Creature::is_alive) {
                self.posts[index].emptied_at = None;
            } else if let Some(new) = is_watched.then(|| self.newcomer(post, view, setup)).flatten()
            {
                (self.posts[index].monster, self.posts[index].emptied_at) = (Some(new), None);
            } else if known.is_some() || surroundings_in_view(post.pos, setup.guard_beat, window) {
                let is_recent = |then: &Tick| then.abs_diff(view.ticks_left) <= setup.respawn_ticks;
                self.posts[index].emptied_at =
                    post.emptied_at.filter(is_recent).or(Some(view.ticks_left));
            }
        }
    }

    /// A guard or sentry at `post` that belongs to no other. A view does not say whose it is.
    fn newcomer(&self, post: &PostMemory, view: &View, setup: &Setup) -> Option<Creature> {
        let near =
            view.creatures.iter().filter(|it| it.pos().distance(post.pos) <= setup.guard_beat);
        let keepers = near.filter(|it| {
            it.is_alive()
                && setup.monsters.get(&it.kind).is_some_and(|kind| kind.behaviour.keeps_post())
                && self.posts.iter().flat_map(|post| &post.monster).all(|known| known.id != it.id)
        });
        keepers.min_by_key(|it| it.pos().distance(post.pos)).cloned()
    }
}

fn surroundings_in_view(pos: Pos, radius: i32, window: Window) -> bool {
    [-radius, radius].iter().all(|&by| window.contains(Pos::new(pos.x + by, pos.y + by)))
}

impl World {
    /// The living monsters in view, and those that were alive when you last saw their tile.
    pub fn known_monsters(&self) -> impl Iterator<Item = Sighting<'_>> {
        let now = self.confirmed_view().ticks_left;
        let remembered = self.monster_memory().out_of_view.values();
        let in_view = self.monsters().map(|creature| Sighting { creature, ticks_ago: 0 });
        in_view.chain(
            remembered
                .map(move |(creature, then)| Sighting { creature, ticks_ago: then.abs_diff(now) }),
        )
    }

    /// Every post of the map, row by row, with what you know of it.
    pub fn posts(&self) -> impl Iterator<Item = Post<'_>> {
        let (now, wait) = (self.confirmed_view().ticks_left, self.setup().respawn_ticks);
        self.monster_memory().posts.iter().map(move |post| Post {
            pos: post.pos,
            monster: post.monster.as_ref(),
            returns_in: post.emptied_at.map_or(0, |then| wait.saturating_sub(then.abs_diff(now))),
        })
    }
}
