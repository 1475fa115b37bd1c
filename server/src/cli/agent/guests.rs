//! The guests that the bot has played as. A restarted bot has forgotten its token, and without it
//! would be a new guest with a numbered name, while the old one kept its seat.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tenhertz_shared::wire::Hello;

/// A bot may take a new name on each run.
const GUESTS_KEPT: usize = 64;

/// What a guest signs in with.
#[derive(PartialEq, Eq)]
pub(super) struct GuestLogin {
    name: String,
    bot: Option<String>,
    code: Option<String>,
}

/// The guests whose connections have ended, newest first, each with its token. One that is
/// connected is not here, so two copies of a bot remain two players.
#[derive(Default)]
pub(super) struct Guests(Mutex<VecDeque<(GuestLogin, String)>>);

impl Guests {
    /// If `hello` is a guest's, returns its login, and a token that the bot has forgotten.
    pub fn take(&self, hello: &Hello) -> Option<(GuestLogin, Option<String>)> {
        let mut away = self.0.lock();
        if let Some(token) = &hello.token {
            let index = away.iter().position(|(_, known)| known == token)?;
            return away.remove(index).map(|(login, _)| (login, None));
        }
        let name = hello.name.clone().filter(|_| hello.password.is_none())?;
        let login = GuestLogin { name, bot: hello.bot.clone(), code: hello.code.clone() };
        let index = away.iter().position(|(known, _)| *known == login);
        Some((login, index.and_then(|index| away.remove(index)).map(|(_, token)| token)))
    }

    /// Keeps the token of a guest whose connection has ended.
    pub fn put(&self, login: GuestLogin, token: String) {
        let mut away = self.0.lock();
        away.push_front((login, token));
        away.truncate(GUESTS_KEPT);
    }
}
