//! Other values for made-up arguments, and which findings each may explain away.

use super::guess::{Guess, Made, Pattern, is_real, largest};
use super::trial::Stage;
use crate::finding::{Detail, Finding, NoProgress, Stall};
use crate::ir::Space;
use crate::scenario::Layout;
use crate::sim::Usage;

const SMALL_SIZES: [u64; 5] = [4, 16, 2, 1, 0];
/// Larger than most fixed strides, and enough for a few tiles.
const LARGE_SIZE: u64 = 64;
/// The search has no time for the moves of more arguments than this, one by one.
const MOST_SINGLED_OUT: usize = 16;
const REALS: [f64; 2] = [0.5, 1000.0];

/// Three values, again and again.
const REPEATING: Pattern = Pattern::steps(1, 1, 3);
const ONES: Pattern = Pattern::steps(1, 0, 1);
const PATTERNS: [Pattern; 5] = [
    Pattern::counting_from(0),
    REPEATING,
    ONES,
    Pattern::ZEROS,
    Pattern::Fractions,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Whole scalars grow, or the values of a buffer move further apart. No loop gets shorter.
    Wider,
    /// Whole scalars shrink to this.
    Narrower(u64),
    /// Other contents for buffers, or other values for floats.
    Data,
}

pub struct Move {
    pub kind: Kind,
    pub guess: Guess,
}

/// How little a move may cost, if it is to show that a finding came from the made-up values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Excuse {
    /// Fewer work-items may take part.
    Freely,
    /// As many work-items must take part.
    AtFullStrength,
}

impl Kind {
    /// Any fault goes away when the code that commits it no longer runs, and a race between tiles
    /// when there is only one. So only some moves count for each finding.
    pub fn excuses(self, finding: &Finding) -> Option<Excuse> {
        let at_full_strength = |counts: bool| counts.then_some(Excuse::AtFullStrength);
        match &finding.detail {
            Detail::Race(race) => {
                let is_local = race.accesses[0]
                    .region
                    .as_ref()
                    .is_some_and(|region| region.space == Space::Local);
                at_full_strength(!is_local && matches!(self, Kind::Wider | Kind::Narrower(2..)))
            }
            Detail::BarrierDivergence(_) | Detail::DivergentCollective(_) => {
                at_full_strength(self == Kind::Wider)
            }
            Detail::NoProgress(NoProgress {
                cause: Stall::Waiting { .. },
                ..
            }) => (self == Kind::Data).then_some(Excuse::Freely),
            Detail::OutOfBounds(stray) => {
                let region = stray.access.region.as_ref()?;
                let overruns_argument = region.parameter.is_some()
                    && stray.past_array.is_none()
                    && stray.reach.start >= 0;
                Some(if overruns_argument {
                    Excuse::Freely
                } else {
                    Excuse::AtFullStrength
                })
            }
            Detail::NoProgress(_)
            | Detail::LimitExceeded(_)
            | Detail::WrongResult(_)
            | Detail::SignedOverflow(_) => Some(Excuse::Freely),
            Detail::Unsupported { .. } | Detail::AsyncCopy(_) | Detail::ForbiddenAccess(_) => None,
            Detail::Host(_) => matches!(self, Kind::Narrower(_)).then_some(Excuse::AtFullStrength),
            _ => Some(Excuse::AtFullStrength),
        }
    }
}

/// The likeliest first. Each changes arguments of one sort in one way.
pub fn from(stage: &Stage<'_>, guess: &Guess) -> Vec<Move> {
    let mut moves = Moves {
        stage,
        guess,
        all: Vec::new(),
    };
    let (global, natural) = (&stage.check.launch.global, stage.natural_size());
    let mut lengths = Vec::from_iter(stage.given_lengths());
    lengths.dedup();
    let sides = lengths.iter().flat_map(|len| {
        global
            .iter()
            .filter(move |side| len % *side == 0)
            .map(move |side| len / side)
    });
    for size in
        lengths
            .iter()
            .copied()
            .chain(sides)
            .chain([LARGE_SIZE, SMALL_SIZES[0], stage.items()])
    {
        moves.resize(size);
    }
    for pattern in PATTERNS {
        moves.refill(Kind::Data, pattern);
    }
    let wider = [natural.saturating_mul(natural), natural.saturating_mul(2)];
    for &size in global
        .iter()
        .chain(stage.local())
        .chain(&SMALL_SIZES)
        .chain(&wider)
    {
        moves.resize(size);
    }
    moves.refill(
        Kind::Wider,
        Pattern::steps(1, natural.max(LARGE_SIZE).saturating_mul(2), u64::MAX),
    );
    for real in REALS {
        moves.add(Kind::Data, |made, _| {
            matches!(made, Made::Real(_)).then_some(Made::Real(real))
        });
    }
    moves.all
}

/// The guess with every made-up whole scalar set to `size`.
pub fn resized(stage: &Stage<'_>, guess: &Guess, size: u64) -> Guess {
    let mut resized = guess.clone();
    for (made, parameter) in resized.0.iter_mut().zip(&stage.check.kernel.parameters) {
        if let Some(Made::Whole(value)) = made {
            *value = size.min(largest(&Layout::of(&parameter.ty)));
        }
    }
    resized
}

/// The guess with equal values in each made-up buffer of integers that is only read.
pub fn with_equal_keys(stage: &Stage<'_>, guess: &Guess, usage: &[Usage]) -> Guess {
    let mut equal = guess.clone();
    for ((made, parameter), usage) in equal
        .0
        .iter_mut()
        .zip(&stage.check.kernel.parameters)
        .zip(usage)
    {
        if let Some(Made::Buffer { pattern, .. }) = made
            && usage.read.is_some()
            && usage.written.is_none()
            && !is_real(&Layout::of(&parameter.ty))
        {
            *pattern = REPEATING;
        }
    }
    equal
}

struct Moves<'a> {
    stage: &'a Stage<'a>,
    guess: &'a Guess,
    all: Vec<Move>,
}

impl Moves<'_> {
    fn resize(&mut self, size: u64) {
        self.add(Kind::Wider, |made, layout| {
            matches!(made, Made::Whole(value) if value < size && size <= largest(layout))
                .then_some(Made::Whole(size))
        });
        self.add(Kind::Narrower(size), |made, _| {
            matches!(made, Made::Whole(value) if value > size).then_some(Made::Whole(size))
        });
    }

    fn refill(&mut self, kind: Kind, pattern: Pattern) {
        self.add(kind, |made, layout| match made {
            Made::Buffer { len, .. } if pattern != Pattern::Fractions || is_real(layout) => {
                Some(Made::Buffer { len, pattern })
            }
            _ => None,
        });
    }

    /// Of the arguments that `change` applies to: each alone, all but each, and all.
    fn add(&mut self, kind: Kind, change: impl Fn(Made, &Layout) -> Option<Made>) {
        let parameters = &self.stage.check.kernel.parameters;
        let changed = |(index, made): (usize, Made)| {
            Some((index, change(made, &Layout::of(&parameters[index].ty))?))
        };
        let changes = Vec::from_iter(self.guess.made().filter_map(changed));
        let all_but = |spared: usize| [&changes[..spared], &changes[spared + 1..]].concat();
        let singled_out = changes.len().min(MOST_SINGLED_OUT);
        let alone = changes[..singled_out].iter().map(|&change| vec![change]);
        for together in alone
            .chain((0..singled_out).map(all_but))
            .chain([changes.clone()])
        {
            let mut guess = self.guess.clone();
            for (index, made) in together {
                guess.0[index] = Some(made);
            }
            if guess != *self.guess && self.all.iter().all(|known| known.guess != guess) {
                self.all.push(Move { kind, guess });
            }
        }
    }
}
