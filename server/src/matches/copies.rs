//! The `*N` after a BOT, which asks for copies of it.

use std::path::Path;

use super::{command_line, contender::SANDBOX_PREFIX};

/// The bot that `given` names, and how many copies of it.
///
/// A command may have a `*` of its own, as in `./bot --size 2*3`. So in a command, `*N` asks for
/// copies only after the program, after a file, or after a space.
pub(super) fn split<'a>(given: &'a str, bundled: &[&str]) -> (&'a str, usize) {
    let Some((name, copies)) = suffix(given) else { return (given, 1) };
    let ending = &given[name.len()..];
    let is_file_name = |word: &str| Path::new(&format!("{word}{ending}")).exists();
    let is_count = match name.strip_prefix(SANDBOX_PREFIX) {
        Some(path) => !is_file_name(path),
        None if bundled.contains(&name) || name.ends_with(' ') => true,
        None => command_line::parse(name).is_ok_and(|argv| {
            let last = &argv[argv.len() - 1];
            (argv.len() == 1 || Path::new(last).is_file()) && !is_file_name(last)
        }),
    };
    if is_count { (name.trim_end(), copies) } else { (given, 1) }
}

/// What comes before a final `*N`, and N.
pub(super) fn suffix(text: &str) -> Option<(&str, usize)> {
    let (name, digits) = text.rsplit_once('*')?;
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| (name, digits.parse().unwrap_or(usize::MAX)))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_star_asks_for_copies_unless_it_is_the_commands_own() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["bot.sh", "bot.sh*7"] {
            std::fs::write(folder.path().join(file), "").unwrap();
        }
        let file = folder.path().join("bot.sh").display().to_string();
        let (script, sandbox) = (format!("sh {file}"), format!("sandbox:{file}"));
        for name in ["advanced", "sh", &script, &sandbox] {
            assert_eq!(split(&format!("{name}*20"), &["advanced"]), (name, 20));
        }
        assert_eq!(split("sh bot --size 2*3 *4", &[]), ("sh bot --size 2*3", 4));
        let (script, sandbox) = (format!("{script}*7"), format!("{sandbox}*7"));
        for own in ["sh bot --size 2*3", "sh -c 'echo *3'", "sh *.py", "sh x*", &script, &sandbox] {
            assert_eq!(split(own, &["advanced"]), (own, 1));
        }
    }
}
