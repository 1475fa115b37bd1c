//! Splits a bot's command line, and finds its program.

use std::{env, path::Path};

use anyhow::{Context, bail};

/// Stands in for a backslash that is not an escape. No argument can hold it.
const PLAIN_BACKSLASH: char = '\0';

/// Splits a command line as a shell would, but runs no shell: nothing in it is expanded.
pub(super) fn parse(line: &str) -> anyhow::Result<Vec<String>> {
    // A path with a space or a backslash in it needs no second layer of quotes.
    let is_path = line.contains(std::path::is_separator) && Path::new(line).is_file();
    let argv = if is_path { vec![line.into()] } else { split(line, cfg!(windows))? };
    let program = argv.first().context("it is empty")?;
    let found = if program.contains(std::path::is_separator) {
        is_program(Path::new(program))
    } else {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| is_program(&folder.join(program)))
    };
    match (found, Path::new(program).is_file()) {
        (true, _) => Ok(argv),
        (_, true) => bail!("to run that file, name its interpreter too, as in \"python3 bot.py\""),
        _ if program.contains('=') => bail!("to set a variable, begin with `env`"),
        _ => bail!("no program of that name was found"),
    }
}

/// On Windows a backslash parts a path, and escapes only `"`. Elsewhere it escapes as in a shell,
/// except before what never needs that, where a shell would drop it in silence.
fn split(line: &str, is_windows: bool) -> Result<Vec<String>, shell_words::ParseError> {
    let is_escapable = |next: &char| match is_windows {
        true => *next == '"',
        false => !next.is_alphanumeric() && !"._".contains(*next),
    };
    let (mut marked, mut chars) = (String::new(), line.chars().peekable());
    while let Some(symbol) = chars.next() {
        match chars.next_if(|next| symbol == '\\' && is_escapable(next)) {
            Some(escaped) => marked.extend([symbol, escaped]),
            None if symbol == '\\' => marked.push(PLAIN_BACKSLASH),
            None => marked.push(symbol),
        }
    }
    let words = shell_words::split(&marked)?;
    Ok(words.iter().map(|word| word.replace(PLAIN_BACKSLASH, "\\")).collect())
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    let runs = |it| ["exe", "com", "bat", "cmd"].iter().any(|known| known.eq_ignore_ascii_case(it));
    let runs_as_named = path.extension().and_then(|it| it.to_str()).is_some_and(runs);
    (runs_as_named && path.is_file()) || path.with_added_extension("exe").is_file()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        for (line, words) in [
            (r"python3 .\bot.py", &["python3", r".\bot.py"][..]),
            (r"py \\lab\bots\ ..\(old)\a.py", &["py", r"\\lab\bots\", r"..\(old)\a.py"]),
            (
                r#""C:\Program Files\py.exe" 'my bots\a.py'"#,
                &[r"C:\Program Files\py.exe", r"my bots\a.py"],
            ),
            (r#"bot \"x\""#, &["bot", r#""x""#]),
        ] {
            assert_eq!(split(line, true).unwrap(), words);
        }
    }

    #[test]
    fn elsewhere_a_backslash_escapes_only_what_may_need_it() {
        assert_eq!(split(r"python3 .\bot.py", false).unwrap(), ["python3", r".\bot.py"]);
        let line = r#"my\ bot a\\b \$x 'c\d\\' "e\"\f""#;
        assert_eq!(split(line, false).unwrap(), shell_words::split(line).unwrap());
    }
}
