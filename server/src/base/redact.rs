//! Takes names out of free text.

use std::cmp::Reverse;

use unicode_width::UnicodeWidthChar;

/// Replaces names where they stand as whole words, in any letter case: `ada` in `Ada's room` and
/// in `ada-1`, but not in `adam`.
pub(crate) struct Redactor {
    /// Longest first, each with whether it is replaced.
    names: Vec<(String, bool)>,
    replacement: String,
}

impl Redactor {
    pub(crate) fn new(names: impl IntoIterator<Item = String>, replacement: String) -> Self {
        let mut redactor = Self { names: Vec::new(), replacement };
        redactor.add(names, true);
        redactor
    }

    /// Leaves those of `others` alone that have one of the names in them, as `ada-2` has `ada`.
    pub(crate) fn sparing(mut self, mut others: Vec<String>) -> Self {
        others.retain(|other| self.apply(other).is_some());
        self.add(others, false);
        self
    }

    fn add(&mut self, names: impl IntoIterator<Item = String>, is_replaced: bool) {
        let names = names.into_iter().filter(|name| !name.is_empty());
        self.names.extend(names.map(|name| (name, is_replaced)));
        self.names.sort_by_key(|(name, _)| Reverse(name.chars().count()));
    }

    /// `text` without the names, or `None` if it has none of them.
    pub(crate) fn apply(&self, text: &str) -> Option<String> {
        let (mut redacted, mut at) = (String::new(), 0);
        while let Some(next) = text[at..].chars().next() {
            let found = |(name, is_replaced): &(String, bool)| {
                Some((end_of_word(text, at, name)?, *is_replaced))
            };
            let (end, is_replaced) =
                self.names.iter().find_map(found).unwrap_or((at + next.len_utf8(), false));
            redacted.push_str(if is_replaced { &self.replacement } else { &text[at..end] });
            at = end;
        }
        (redacted != text).then_some(redacted)
    }
}

/// Where `word` ends, if `text` has it as a whole word from `start`.
fn end_of_word(text: &str, start: usize, word: &str) -> Option<usize> {
    let mut rest = text[start..].chars();
    let is_same = |a: char, b: char| {
        a.to_lowercase().eq(b.to_lowercase()) || a.to_uppercase().eq(b.to_uppercase())
    };
    let is_there = word.chars().all(|wanted| rest.next().is_some_and(|c| is_same(c, wanted)));
    let end = text.len() - rest.as_str().len();
    (is_there && is_boundary(text, start) && is_boundary(text, end)).then_some(end)
}

/// Chinese and Japanese, whose letters are wide, put no spaces between words.
fn is_boundary(text: &str, at: usize) -> bool {
    let joins = |c: char| c.is_alphanumeric() && c.width() != Some(2);
    !(text[..at].ends_with(joins) && text[at..].starts_with(joins))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_are_replaced() {
        let names = ["ada", "Ada Lovelace", "Νίκος", "李明", ""].map(String::from);
        let others = ["ada-2", "ADA", "bo"].map(String::from).into();
        let redactor = Redactor::new(names, "X".into()).sparing(others);
        let texts = [
            ("ADA's room, ada_1", Some("X's room, X_1")),
            ("ada lovelace beat ada-2 and bo", Some("X beat ada-2 and bo")),
            ("ΝΊΚΟΣ!", Some("X!")),
            ("李明赢了", Some("X赢了")),
            ("adam, nevada, ada2, adaé, ada-2, ad", None),
        ];
        for (text, redacted) in texts {
            assert_eq!(redactor.apply(text).as_deref(), redacted, "{text}");
        }
    }
}
