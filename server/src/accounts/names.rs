//! The rules for names.
//!
//! A new native name is plain ASCII, so that it is safe wherever it is shown and cannot pass for
//! another. Protocol 19.4 allows nearly anything, and its users cannot be asked to change, so what
//! is unsafe in such a name is percent-encoded. `%` is one of the few characters that it forbids.

use std::fmt::Write;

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
