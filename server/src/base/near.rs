//! Suggests the names that a mistyped one may have meant.

use strsim::normalized_damerau_levenshtein as similarity;

const MOST_LISTED: usize = 5;

/// Says that there is no `kind` of thing called `typed`, and lists the nearest that there are.
pub(crate) fn unknown<S: AsRef<str>>(
    kind: &str,
    typed: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let typed: String = typed.chars().take(64).collect();
    let lower = typed.to_lowercase();
    let scored = |name: S| (similarity(&lower, &name.as_ref().to_lowercase()), name);
    let mut known: Vec<_> = known.into_iter().map(scored).collect();
    known.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: Vec<_> = known.iter().take(MOST_LISTED).map(|(_, name)| name.as_ref()).collect();
    match nearest.join(", ") {
        none if none.is_empty() => format!("there is no {kind} {typed:?}, nor any other yet"),
        names => format!("there is no {kind} {typed:?}; the nearest: {names}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_names_come_first() {
        assert_eq!(
            unknown("stage", "haets", ["final", "Heats", "heats-2"]),
            r#"there is no stage "haets"; the nearest: Heats, heats-2, final"#
        );
        assert!(unknown("player", "bo", ["ada", "~bo"]).ends_with("~bo, ada"));
        assert_eq!(unknown("stage", "x", [""; 0]), r#"there is no stage "x", nor any other yet"#);
    }
}
