//! Changes a text a word at a time, so that much of what comes out gets past the first parser.

use fastrand::Rng;

/// Small numbers, and those at or past the edge of a type. None asks for a long but valid job.
const NUMBERS: &str = "0 1 2 3 4 7 16 33 65 255 -1 0.5 1e40 1e-50f 0x 08 1u 2147483647 2147483648 \
    4294967295 4294967296 -2147483648 9223372036854775807 18446744073709551615 \
    99999999999999999999999";
const ODD_BYTES: [&[u8]; 12] = [
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"\r",
    b"\n",
    b"\t",
    b"\\\n",
    b"\"",
    b"'",
    "\u{a0}".as_bytes(),
    "“é".as_bytes(),
    "漢\u{301}".as_bytes(),
];
const MOST_BYTES: usize = 1 << 18;

type Word<'a> = &'a [u8];

pub struct Corpus {
    texts: Vec<Vec<Word<'static>>>,
    /// Words that the texts may lack.
    dictionary: Vec<Word<'static>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    Number,
    Space,
    Operator,
    Other,
}

fn kind(word: &[u8]) -> Kind {
    match word[0] {
        b'0'..=b'9' => Kind::Number,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => Kind::Name,
        b' ' | b'\n' => Kind::Space,
        byte if b"+-*/%<>=!&|^~".contains(&byte) => Kind::Operator,
        _ => Kind::Other,
    }
}

fn words(text: &[u8]) -> Vec<Word<'_>> {
    let joined = |&a: &u8, &b: &u8| match (kind(&[a]), kind(&[b])) {
        (Kind::Name | Kind::Number, Kind::Name | Kind::Number) => true,
        (a, b) => a == b && a != Kind::Other,
    };
    text.chunk_by(joined).collect()
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

impl Corpus {
    pub fn new(texts: impl IntoIterator<Item = &'static [u8]>, dictionary: &'static str) -> Corpus {
        Corpus {
            texts: texts.into_iter().map(words).collect(),
            dictionary: dictionary.split_whitespace().map(str::as_bytes).collect(),
        }
    }

    /// A changed copy of `parent`, or else of one of the texts.
    pub fn mutant(&self, parent: Option<&[u8]>, rng: &mut Rng) -> Vec<u8> {
        let mut text = parent.map_or_else(|| pick(rng, &self.texts).clone(), words);
        for _ in 0..*pick(rng, &[1, 1, 1, 2, 2, 3, 8]) {
            if !text.is_empty() {
                self.mutate(&mut text, rng);
            }
        }
        text.into_iter()
            .flatten()
            .copied()
            .take(MOST_BYTES)
            .collect()
    }

    /// Puts an earlier variable or number in the place of another, which often still compiles.
    fn change_operand(&self, text: &mut [Word<'_>], near: usize, rng: &mut Rng) {
        let is_operand = |&at: &usize| {
            matches!(kind(text[at]), Kind::Name | Kind::Number)
                && text.get(at + 1).is_none_or(|next| next != b"(")
                && (at < 2 || kind(text[at - 2]) != Kind::Name || text[at - 1] != b" ")
                && !self.dictionary.contains(&text[at])
        };
        let nearby = near.saturating_sub(60)..text.len().min(near + 20);
        let operands = Vec::from_iter(nearby.filter(is_operand));
        if let [earlier @ .., last] = &operands[..]
            && let Some(&other) = rng.choice(earlier)
        {
            text[*last] = text[other];
        }
    }

    fn mutate(&self, text: &mut Vec<Word<'_>>, rng: &mut Rng) {
        let at = rng.usize(..text.len());
        let run = at..text.len().min(at + rng.usize(1..8));
        let next = |wanted: Kind| {
            (at..text.len())
                .chain(0..at)
                .find(|&i| kind(text[i]) == wanted)
        };
        match rng.u8(..32) {
            0..6 => {
                let wanted = *pick(rng, &[Kind::Name, Kind::Name, Kind::Operator]);
                let alike =
                    Vec::from_iter(text.iter().copied().filter(|word| kind(word) == wanted));
                if let Some(at) = next(wanted) {
                    text[at] = *pick(rng, &alike);
                }
            }
            6..9 => {
                let numbers = Vec::from_iter(NUMBERS.split_whitespace());
                let at = next(Kind::Number).unwrap_or(at);
                text[at] = pick(rng, &numbers).as_bytes();
            }
            9..11 => {
                let at = next(Kind::Name).unwrap_or(at);
                text[at] = *pick(rng, &self.dictionary);
            }
            11 => _ = text.splice(at..at, [b" ", *pick(rng, &self.dictionary), b" "]),
            12 => _ = text.drain(run),
            13 => _ = text.drain(line_round(text, at)),
            14..16 => {
                let own = text.clone();
                let source: &[Word<'_>] = if rng.bool() {
                    &own
                } else {
                    &pick(rng, &self.texts)[..]
                };
                let line = &source[line_round(source, rng.usize(..source.len()))];
                let start = line_round(text, at).start;
                text.splice(start..start, line.iter().copied());
            }
            16 => {
                let source = pick(rng, &self.texts);
                let taken = source
                    .iter()
                    .skip(rng.usize(..source.len()))
                    .take(rng.usize(1..8));
                text.splice(run, taken.copied());
            }
            17 => {
                let repeated = text[run].repeat(*pick(rng, &[2, 70, 300, 20_000]));
                text.splice(at..at, repeated);
            }
            18 => text.insert(at, *pick(rng, &ODD_BYTES)),
            19 if rng.bool() => text.truncate(at),
            19 => _ = text.remove(at),
            _ => self.change_operand(text, at, rng),
        }
    }
}

/// The line that holds a word, with its line break.
fn line_round(text: &[Word<'_>], at: usize) -> std::ops::Range<usize> {
    let breaks = |&index: &usize| text[index].contains(&b'\n');
    let start = (0..at).rfind(breaks).map_or(0, |before| before + 1);
    start
        ..(at..text.len())
            .find(breaks)
            .map_or(text.len(), |end| end + 1)
}
