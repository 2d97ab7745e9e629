//! Untrusted text, made safe and fitted to a width.

use textwrap::{Options, WordSplitter};

/// [`wrap`] keeps the words on both sides together, and gives a plain space.
pub(super) const NO_BREAK_SPACE: &str = "\u{a0}";

/// Makes kernel source, a file name or `printf` output safe for a terminal.
///
/// Line breaks and tabs stay. Every other control character, and each that reorders text, becomes a
/// visible sign, so that no escape sequence gets through.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\n' | '\t' => character,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or('?'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    }
}

/// Printable text whose width can be measured, and which takes one line.
pub(super) fn one_line(text: &str) -> String {
    printable(text)
        .replace('\t', "    ")
        .replace('\n', "\u{240a}")
}

/// Printable lines, broken at spaces only: `work-item` and a short piece of code stay whole.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    const NARROWEST: usize = 20;
    let options = Options::new(width.max(NARROWEST)).word_splitter(WordSplitter::NoHyphenation);
    let text = printable(text).replace('\t', " ");
    let longest_whole = options.width / 2 + 4;
    let pieces = text.split('`').enumerate().map(|(at, piece)| {
        match at % 2 == 1 && piece.len() <= longest_whole {
            true => piece.replace(' ', NO_BREAK_SPACE),
            false => piece.to_owned(),
        }
    });
    textwrap::wrap(&Vec::from_iter(pieces).join("`"), options)
        .into_iter()
        .map(|line| line.replace(NO_BREAK_SPACE, " "))
        .collect()
}

/// With an empty line between those that are not empty.
pub fn sections(sections: impl IntoIterator<Item = String>) -> String {
    let filled = sections.into_iter().filter(|section| !section.is_empty());
    Vec::from_iter(filled).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_visible() {
        assert_eq!(
            printable("a\x1b[2Jb\u{9b}c\rd\r\n\te\u{202e}"),
            "a␛[2Jb�c␍d\n\te�"
        );
    }
}
