//! The settings file of a starter: a line such as `TENHERTZ_NAME=ada` for each variable.

use std::{collections::HashMap, fs, io::ErrorKind, path::Path};

use crate::Error;

const NAMES: [&str; 8] = [
    "TENHERTZ_URL",
    "TENHERTZ_NAME",
    "TENHERTZ_PASSWORD",
    "TENHERTZ_CODE",
    "TENHERTZ_BOT",
    "TENHERTZ_ROOM",
    "TENHERTZ_OPTIONS",
    "TENHERTZ_TOKEN",
];

pub(super) type Variables = HashMap<String, String>;

/// The variables in the file, or none if there is no such file.
pub(super) fn read(path: &Path) -> Result<Variables, Error> {
    let file = path.display();
    let text = match fs::read_to_string(path) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        Err(error) => {
            return Err(Error::BadSettings(format!("cannot read {file} as UTF-8 text: {error}")));
        }
    };
    // The line stays out of the error, since it may hold a password.
    let bad_line = |number| {
        let names = NAMES.join(", ");
        Error::BadSettings(format!(
            "line {number} of {file} must be NAME=value, with one of {names}"
        ))
    };
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    lines
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        .map(|(line, number)| variable(line).ok_or_else(|| bad_line(number)))
        .collect()
}

fn variable(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    let (name, value) = (name.trim(), value.trim());
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let value = within('"').or(within('\'')).unwrap_or(value);
    NAMES.contains(&name).then(|| (name.into(), value.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_the_rest_of_its_line_less_one_pair_of_quotes() {
        for (line, value) in [
            (r"TENHERTZ_PASSWORD = a=b #$c\d", r"a=b #$c\d"),
            (r#"TENHERTZ_PASSWORD="' a '""#, "' a '"),
            ("TENHERTZ_PASSWORD='", "'"),
        ] {
            assert_eq!(variable(line), Some(("TENHERTZ_PASSWORD".into(), value.into())));
        }
        assert_eq!(variable("TENHERTZ_PASWORD=a"), None);
        assert_eq!(variable("TENHERTZ_PASSWORD"), None);
    }
}
