//! Suggests the names that a mistyped one may have meant.

/// The least Jaro similarity, from 0 to 1, at which a name counts as near. clap uses the same.
const LEAST_SIMILARITY: f64 = 0.7;
const MOST_LISTED: usize = 5;

/// The names that are near `typed` in any letter case, the nearest first.
pub(crate) fn names<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Vec<S> {
    let mut near = by_similarity(typed, known);
    near.retain(|(similarity, _)| *similarity >= LEAST_SIMILARITY);
    near.into_iter().map(|(_, name)| name).collect()
}

/// Says that there is no `kind` of thing called `typed`, and lists the nearest that there are.
pub(crate) fn unknown<S: AsRef<str>>(
    kind: &str,
    typed: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let nearest = by_similarity(typed, known);
    let names: Vec<_> = nearest.iter().map(|(_, name)| name.as_ref()).collect();
    let typed: String = typed.chars().take(64).collect();
    match names.join(", ") {
        none if none.is_empty() => format!("there is no {kind} {typed:?}, nor any other yet"),
        names => format!("there is no {kind} {typed:?}; the nearest: {names}"),
    }
}

fn by_similarity<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Vec<(f64, S)> {
    let typed = typed.chars().take(256).collect::<String>().to_lowercase();
    let scored = |name: S| (strsim::jaro(&typed, &name.as_ref().to_lowercase()), name);
    let mut all: Vec<_> = known.into_iter().map(scored).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.truncate(MOST_LISTED);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_names_come_first() {
        let known = ["final", "Heats", "heats-2"];
        assert_eq!(names("HEAT", known), ["Heats", "heats-2"]);
        assert_eq!(
            unknown("stage", "haets", known),
            r#"there is no stage "haets"; the nearest: Heats, heats-2, final"#
        );
        assert_eq!(unknown("stage", "x", [""; 0]), r#"there is no stage "x", nor any other yet"#);
    }
}
