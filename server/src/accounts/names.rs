//! The rules for names.
//!
//! A new native name is plain ASCII, so that it is safe wherever it is shown and cannot pass for
//! another. Protocol 19.4 allows nearly anything, and its users cannot be asked to change, so what
//! is unsafe in such a name is percent-encoded. `%` is one of the few characters that it forbids.

use std::{collections::HashSet, fmt::Write};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use crate::base::HOUSE;

const LONGEST: usize = 32;
const LONGEST_LEGACY: usize = 18;

/// More than any stored name, even one that is all percent-encoded.
const LONGEST_LOOKUP: usize = 256;

/// Checks a new name. `what` says whose it is.
pub(super) fn check(name: &str, what: &str) -> Result<(), ErrorMessage> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    if (1..=LONGEST).contains(&name.len())
        && name.chars().all(allowed)
        && !name.starts_with(['-', '.'])
    {
        return Ok(());
    }
    Err(ErrorCode::BadName.because(format!(
        "{what} must be 1 to {LONGEST} of the characters A-Z a-z 0-9 _ - . and not start with - or ."
    )))
}

/// Checks a new account's name.
pub(super) fn check_account(name: &str) -> Result<(), ErrorMessage> {
    check(name, "a name")?;
    check_not_reserved(name)
}

/// Checks a new account's name by protocol 19.4's rule.
pub(super) fn check_legacy(name: &str) -> Result<(), ErrorMessage> {
    let name = name.trim();
    if !(1..=LONGEST_LEGACY).contains(&name.chars().count()) || name.contains(['%', '&', '*']) {
        let rule = format!("a name must be 1 to {LONGEST_LEGACY} characters, without % & or *");
        return Err(ErrorCode::BadName.because(rule));
    }
    check_not_reserved(name)
}

fn check_not_reserved(name: &str) -> Result<(), ErrorMessage> {
    if name.eq_ignore_ascii_case(HOUSE) {
        return Err(
            ErrorCode::BadName.because("`house` is kept for house bots; choose another name")
        );
    }
    Ok(())
}

/// Any text as the lower-case name of the account that it would mean. Applying it twice is harmless.
pub(super) fn for_lookup(name: &str) -> String {
    let mut safe = String::new();
    for c in name.trim().chars().take(LONGEST_LOOKUP).flat_map(char::to_lowercase) {
        if c.is_alphanumeric() || " _-.%!#$'()+,:=?@[]^".contains(c) {
            safe.push(c);
        } else {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(safe, "%{byte:02x}"));
        }
    }
    safe
}

/// Chooses free names for new accounts, which both protocols accept.
pub(crate) struct NameChooser {
    taken: HashSet<String>,
    last_neutral: usize,
}

impl NameChooser {
    pub(crate) fn avoiding<'a>(taken: impl Iterator<Item = &'a str>) -> Self {
        Self { taken: taken.chain([HOUSE]).map(str::to_lowercase).collect(), last_neutral: 0 }
    }

    /// `red-pandas` for `Red Pandas`, and then `red-pandas-2` for `Red Pandas!`.
    pub(crate) fn for_team(&mut self, team: &str) -> String {
        let ascii = deunicode::deunicode_with_tofu(team, " ").to_lowercase().replace('\'', "");
        let words = ascii.split(|c: char| !c.is_ascii_alphanumeric());
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        // A spreadsheet would take `007` for a number, and `1-2` for a date.
        if !words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
            words.insert(0, "team");
        }
        let stem = words.join("-");
        let numbered = |number: usize| {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let room = stem.len().min(LONGEST_LEGACY - suffix.len());
            format!("{}{suffix}", stem[..room].trim_end_matches('-'))
        };
        (1..).map(numbered).find(|name| self.taken.insert(name.clone())).expect("numbers go on")
    }

    /// `player-1`, which says nothing of whose it is.
    pub(crate) fn neutral(&mut self) -> String {
        loop {
            self.last_neutral += 1;
            let name = format!("player-{}", self.last_neutral);
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn native_names_are_plain() {
        for good in ["a", "Ada_Lovelace-2.0", "_x", &"n".repeat(32)] {
            assert_eq!(check_account(good), Ok(()), "{good}");
            assert_eq!(for_lookup(good), good.to_lowercase());
        }
        let long = "n".repeat(33);
        for bad in ["", " a", "a b", "a/b", "~a", "..", "-rf", "=1", "<b>", "аda", "HOUSE", &long]
        {
            assert_eq!(check_account(bad).unwrap_err().code, ErrorCode::BadName, "{bad}");
        }
    }

    #[test]
    fn a_chosen_name_is_free_and_suits_both_protocols() {
        let mut names = NameChooser::avoiding(["Ada", "player-1"].into_iter());
        for (team, account) in [
            ("Red Pandas", "red-pandas"),
            ("red pandas!", "red-pandas-2"),
            ("ADA", "ada-2"),
            ("House", "house-2"),
            ("Zoë's Ünïcorns", "zoes-unicorns"),
            ("北京", "bei-jing"),
            ("007", "team-007"),
            ("=?!", "team"),
            ("The Extraordinary League", "the-extraordinary"),
            ("The Extraordinary Club", "the-extraordinar-2"),
        ] {
            assert_eq!(names.for_team(team), account);
            assert_eq!((check_account(account), check_legacy(account)), (Ok(()), Ok(())));
        }
        assert_eq!([names.neutral(), names.neutral()], ["player-2", "player-3"]);
    }

    #[test]
    fn a_legacy_name_cannot_pass_for_a_guest_or_a_bot_or_reach_a_terminal() {
        let names = [
            (" My Bot! ", "my bot!"),
            ("José", "josé"),
            ("~ada", "%7eada"),
            ("house/simple", "house%2fsimple"),
            ("\u{1b}[2J\0\u{202e}", "%1b[2j%00%e2%80%ae"),
        ];
        for (typed, stored) in names {
            assert_eq!(check_legacy(typed), Ok(()));
            assert_eq!(for_lookup(typed), stored);
            assert_eq!(for_lookup(stored), stored);
        }
        for bad in ["", " ", "a*b", "a%2fb", "House", &"a".repeat(19)] {
            assert!(check_legacy(bad).is_err(), "{bad}");
        }
    }
}
