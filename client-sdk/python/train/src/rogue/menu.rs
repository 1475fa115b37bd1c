//! The numbers of the actions, and what each stands for on one tick.

use pyo3::PyResult;
use tenhertz_shared::rogue::{Action, Dir};

use super::encoding::{CARRIED, ITEMS, MONSTERS, PLAYERS};
use crate::value_error;

// The first number of each group.
const WAIT: usize = 0;
pub const STEP: usize = WAIT + 1;
pub const ATTACK_MONSTER: usize = STEP + Dir::ALL.len();
pub const ATTACK_PLAYER: usize = ATTACK_MONSTER + MONSTERS;
pub const PICK_UP: usize = ATTACK_PLAYER + PLAYERS;
pub const USE: usize = PICK_UP + ITEMS;
pub const DROP: usize = USE + CARRIED;
pub const ACTIONS: usize = DROP + CARRIED;

/// Each group's name, its first number, and the number after its last.
pub const GROUPS: [(&str, usize, usize); 7] = [
    ("wait", WAIT, STEP),
    ("step", STEP, ATTACK_MONSTER),
    ("attack_monster", ATTACK_MONSTER, ATTACK_PLAYER),
    ("attack_player", ATTACK_PLAYER, PICK_UP),
    ("pick_up", PICK_UP, USE),
    ("use", USE, DROP),
    ("drop", DROP, ACTIONS),
];

/// The actions that the rules would accept from one player.
#[derive(Clone)]
pub struct Menu {
    /// Whether each number is on offer.
    pub mask: [bool; ACTIONS],
    /// Stale where the mask is false.
    actions: [Action; ACTIONS],
}

impl Menu {
    pub const EMPTY: Self = Self { mask: [false; ACTIONS], actions: [Action::Wait; ACTIONS] };

    /// Checks that an action has this `number`.
    pub fn check(number: i64) -> PyResult<u8> {
        u8::try_from(number).ok().filter(|&it| usize::from(it) < ACTIONS).ok_or_else(|| {
            value_error(format!("an action must be from 0 to {}, not {number}", ACTIONS - 1))
        })
    }

    /// Leaves only waiting on offer.
    pub fn clear(&mut self) {
        self.mask = [false; ACTIONS];
        self.mask[WAIT] = true;
    }

    pub fn set(&mut self, number: usize, action: Action, is_legal: bool) {
        (self.actions[number], self.mask[number]) = (action, is_legal);
    }

    /// A masked action waits, so that a policy without a mask can still play.
    pub fn action(&self, number: u8) -> Action {
        let number = usize::from(number);
        if self.mask[number] { self.actions[number] } else { Action::Wait }
    }
}
