//! The words and argument headers of a `.sim` file.

pub(super) struct Tokens<'t> {
    lines: std::str::Lines<'t>,
    /// Without its comment.
    current_line: &'t str,
    /// What is left of it.
    rest: &'t str,
    line: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Tokens {
            lines: text.lines(),
            current_line: "",
            rest: "",
            line: 0,
        }
    }

    /// From 1.
    pub fn line(&self) -> usize {
        self.line.max(1)
    }

    pub fn current_line(&self) -> &'t str {
        self.current_line
    }

    /// The headers that are still to come, without moving on.
    pub fn headers(&self) -> impl Iterator<Item = &'t str> {
        let lines = std::iter::once(self.rest).chain(self.lines.clone().map(without_comment));
        lines.filter_map(|line| Some(line.split_once('<')?.1.rsplit_once('>')?.0))
    }

    /// A word, or the whole of a line that ends in `.cl`, whose name may then hold spaces.
    pub fn file_name(&mut self, what: &str) -> Result<&'t str, String> {
        self.advance(what)?;
        if self.rest.trim_end().ends_with(".cl") {
            return Ok(std::mem::take(&mut self.rest).trim_end());
        }
        self.word(what)
    }

    /// Moves to the next token. `what` is what the file lacks if there is none.
    fn advance(&mut self, what: &str) -> Result<(), String> {
        self.rest = self.rest.trim_start();
        while self.rest.is_empty() {
            let line = self.lines.next();
            let line = line.ok_or_else(|| format!("expected {what}, but the file ends"))?;
            self.current_line = without_comment(line);
            self.rest = self.current_line.trim_start();
            self.line += 1;
        }
        Ok(())
    }

    pub fn word(&mut self, what: &str) -> Result<&'t str, String> {
        self.advance(what)?;
        let (word, rest) = self
            .rest
            .split_once(char::is_whitespace)
            .unwrap_or((self.rest, ""));
        self.rest = rest;
        Ok(word)
    }

    /// What stands between `<` and the last `>` of its line.
    pub fn header(&mut self) -> Result<&'t str, String> {
        const WHAT: &str = "a header such as <size=16 fill=0>";
        self.advance(WHAT)?;
        match self
            .rest
            .strip_prefix('<')
            .and_then(|inside| inside.rsplit_once('>'))
        {
            Some((header, rest)) => {
                self.rest = rest;
                Ok(header)
            }
            None => Err(format!("expected {WHAT}, not `{}`", self.word(WHAT)?)),
        }
    }

    pub fn on_a_later_line(&mut self) -> Option<&'t str> {
        self.rest = "";
        self.word("").ok()
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line)
}
