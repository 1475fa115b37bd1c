//! Asking for a move. Input and output are parameters, so that a test can play a whole game.

use std::{
    fmt,
    io::{self, BufRead, Read, Write},
    num::IntErrorKind,
};

/// More than this of one line is not kept.
const LINE_BYTES_MAX: u64 = 4096;

pub(super) struct Console<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
}

impl<'a> Console<'a> {
    pub fn new(input: &'a mut dyn BufRead, output: &'a mut dyn Write) -> Self {
        Self { input, output }
    }

    /// What `write!` and `writeln!` call.
    pub fn write_fmt(&mut self, text: fmt::Arguments) -> io::Result<()> {
        self.output.write_fmt(text)
    }

    /// Asks until `attempt` takes an answer, which it is given in lower case and without white
    /// space. Returns `false` if the user leaves instead.
    pub fn ask(
        &mut self,
        prompt: &str,
        mut attempt: impl FnMut(&str) -> Result<(), String>,
    ) -> io::Result<bool> {
        loop {
            write!(self, "{prompt}")?;
            self.output.flush()?;
            let answer = self.read_line()?;
            writeln!(self)?;
            match answer.filter(|answer| answer != "exit").map(|answer| attempt(&answer)) {
                None => return Ok(false),
                Some(Ok(())) => return Ok(true),
                Some(Err(why)) => writeln!(self, "Try again: {why}.")?,
            }
        }
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        match (&mut self.input).take(LINE_BYTES_MAX).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(None),
            LINE_BYTES_MAX if !line.ends_with(b"\n") => {
                self.input.skip_until(b'\n')?;
                line.clear();
            }
            _ => {}
        }
        let text = String::from_utf8_lossy(&line).to_lowercase();
        Ok(Some(text.chars().filter(|&c| !c.is_whitespace() && c != '\u{feff}').collect()))
    }
}

/// Reads `row,col`, counted from 1, as a cell counted from 0. A number that is no board's, such as
/// 0 or -2, gives a cell that the rules will find to be off theirs.
pub(super) fn cell(answer: &str) -> Result<(usize, usize), String> {
    let index = |text: &str| match text.parse::<i64>().map_err(|error| *error.kind()) {
        Ok(number @ 1..) => Some(usize::try_from(number - 1).unwrap_or(usize::MAX)),
        Ok(_) | Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => Some(usize::MAX),
        Err(_) => None,
    };
    let cell = answer.split_once(',').and_then(|(row, col)| index(row).zip(index(col)));
    cell.ok_or_else(|| "that is not a move; type row,col, such as 2,3, or exit".into())
}
