//! The config file of `tenhertz play tictactoe`.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::Value;
use tenhertz_shared::tictactoe::{MARKS, check_players, check_size};

use crate::base::text_file;

const FILE_BYTES_MAX: u64 = 64 << 10;
/// A mark may be an emoji, which can take several code points.
const MARK_CHARS_MAX: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Config {
    pub size: usize,
    /// One for each player.
    pub characters: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self { size: 3, characters: MARKS.map(String::from).into() }
    }
}

impl Config {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let name = || path.display().to_string();
        let file = text_file::read(path, FILE_BYTES_MAX).with_context(name)?;
        Self::parse(&file.text).with_context(name)
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let json = serde_json::from_str(text).context("broken JSON")?;
        let Value::Object(fields) = json else {
            bail!(r#"expected an object, such as {{"size": 3, "characters": ["X", "O"]}}"#);
        };
        let mut config = Self::default();
        for (name, value) in &fields {
            match name.trim().to_lowercase().as_str() {
                "size" => config.size = size(value)?,
                "characters" => config.characters = characters(value)?,
                _ => bail!(r#"unknown setting {name:?}; there are "size" and "characters""#),
            }
        }
        Ok(config)
    }
}

fn size(value: &Value) -> anyhow::Result<usize> {
    let whole = value.as_i64().or(value.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64));
    let size = whole.ok_or_else(|| anyhow!("Size must be a whole number. You set: {value}"))?;
    Ok(check_size(size)?)
}

fn characters(value: &Value) -> anyhow::Result<Vec<String>> {
    let texts = value.as_array().and_then(|items| items.iter().map(Value::as_str).collect());
    let texts: Vec<&str> =
        texts.ok_or_else(|| anyhow!("Characters must be a list of strings. You set: {value}"))?;
    let mut marks: Vec<String> = Vec::new();
    for (place, mark) in (1..).zip(texts.iter().map(|text| text.trim())) {
        ensure!(!mark.is_empty(), "Character {place} is empty. You set: {value}");
        ensure!(
            mark.chars().count() <= MARK_CHARS_MAX && !mark.contains(char::is_control),
            "Character {mark:?} must be at most {MARK_CHARS_MAX} printable characters"
        );
        ensure!(
            !marks.iter().any(|other| other == mark),
            "Character {mark:?} is repeated. You set: {value}"
        );
        marks.push(mark.into());
    }
    check_players(marks.len() as i64).context("there is one player for each character")?;
    Ok(marks)
}
