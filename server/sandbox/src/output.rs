//! What a guest has logged. Of too much, it keeps the start and the end.

pub(crate) struct Output {
    head: String,
    /// It grows to twice its share before it is trimmed, so that trimming is rare.
    tail: String,
    head_bytes: usize,
    tail_bytes: usize,
    left_out: u64,
}

impl Output {
    pub fn new(limit: usize) -> Self {
        let (head_bytes, tail_bytes) = (limit / 4, limit - limit / 4);
        Self { head: String::new(), tail: String::new(), head_bytes, tail_bytes, left_out: 0 }
    }

    pub fn push(&mut self, text: &str) {
        let is_in_head = self.tail.is_empty() && self.left_out == 0;
        let room = if is_in_head { self.head_bytes - self.head.len() } else { 0 };
        let (first, rest) = text.split_at(text.floor_char_boundary(room));
        self.head.push_str(first);
        let skipped = self.excess(rest);
        if skipped > 0 {
            self.left_out += (self.tail.len() + skipped) as u64;
            self.tail.clear();
        }
        self.tail.push_str(&rest[skipped..]);
        if self.tail.len() > 2 * self.tail_bytes {
            self.trim();
        }
    }

    pub fn into_text(mut self) -> String {
        self.trim();
        let Self { head, tail, left_out, .. } = self;
        match left_out {
            0 => head + &tail,
            _ => format!("{head}\n[too much output: {left_out} bytes are left out here]\n{tail}"),
        }
    }

    fn trim(&mut self) {
        let excess = self.excess(&self.tail);
        self.tail.drain(..excess);
        self.left_out += excess as u64;
    }

    /// How much of the start of `text` must go, for the rest to fit in the tail.
    fn excess(&self, text: &str) -> usize {
        text.ceil_char_boundary(text.len().saturating_sub(self.tail_bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(pieces: &[&str]) -> String {
        let mut output = Output::new(8);
        pieces.iter().for_each(|piece| output.push(piece));
        output.into_text()
    }

    #[test]
    fn keeps_the_start_and_the_end_in_whole_characters() {
        assert_eq!(kept(&["abc", "defgh"]), "abcdefgh");
        let cut = "ab\n[too much output: 12 bytes are left out here]\nopqrst";
        assert_eq!(kept(&["abcdefghijklmnopqrst"]), cut);
        assert_eq!(kept(&["a", "bcde", "fghij", "klmno", "pqrst"]), cut);
        let cut = "a\n[too much output: 6 bytes are left out here]\n→z";
        assert_eq!(kept(&["a→", "→→z"]), cut);
    }
}
