//! Who a player is, once it has been let in.

use super::random_bytes;

/// The name that house bots play under.
pub(crate) const HOUSE: &str = "house";

/// A player. It is plain data, with no secret in it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Identity {
    /// There is one live connection for each key.
    pub(crate) key: String,
    /// As others see it: `ada`, `ada/bot`, `~guest` or `house/simple`.
    pub(crate) name: String,
    /// Guests and house bots have none.
    pub(crate) account: Option<i64>,
    /// Which of an account's bots, or of the bundled ones, this is.
    pub(crate) bot: Option<String>,
    pub(crate) house: bool,
}

impl Identity {
    /// The account itself if `name` is `ada`, or its bot if `name` is `ada/bot`.
    pub(crate) fn of_account(account: i64, name: String) -> Self {
        let bot = name.split_once('/').map(|(_, bot)| bot.to_owned());
        Self { key: name.to_lowercase(), name, account: Some(account), bot, house: false }
    }

    pub(crate) fn of_guest(id: &str, name: &str) -> Self {
        let (key, name) = (format!("~{id}"), format!("~{name}"));
        Self { key, name, account: None, bot: None, house: false }
    }

    /// One copy of the bundled `bot`. Copies have their own names and keys, but share a rating.
    pub(crate) fn of_house(bot: &str, name: &str) -> Self {
        let name = format!("{HOUSE}/{name}");
        let key = format!("{name}#{}", hex::encode(random_bytes::<8>()));
        Self { key, name, account: None, bot: Some(bot.to_owned()), house: true }
    }

    /// Whether it has no account and is no house bot, and so is never ranked.
    pub(crate) fn is_guest(&self) -> bool {
        self.account.is_none() && !self.house
    }

    /// The name of its account, if it has one.
    pub(crate) fn account_name(&self) -> Option<&str> {
        self.account.and(self.name.split('/').next())
    }

    /// The name on the leaderboard, which all copies of a house bot share. A guest has none.
    pub(crate) fn ranked_name(&self) -> Option<String> {
        match &self.bot {
            Some(bot) if self.house => Some(format!("{HOUSE}/{bot}")),
            _ => self.account.map(|_| self.name.clone()),
        }
    }
}
