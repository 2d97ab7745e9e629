//! Which of the commands before a command are ordered before it.

const WORDS: usize = 16;

/// Commands further apart than this are not compared, which keeps long programs linear.
const WINDOW: u64 = WORDS as u64 * 64;

/// Bit `n` stands for the command that was enqueued `n + 1` commands earlier.
#[derive(Clone, Debug, Default)]
pub(super) struct Ancestry([u64; WORDS]);

impl Ancestry {
    /// Adds a command that lies `distance` commands back, and all that is ordered before it.
    pub fn inherit(&mut self, parent: &Ancestry, distance: u64) {
        if distance > WINDOW {
            return;
        }
        let distance = distance as usize;
        self.0[(distance - 1) / 64] |= 1 << ((distance - 1) % 64);
        let (words, bits) = (distance / 64, distance % 64);
        let mut carry = 0;
        for (word, &from) in self.0[words..].iter_mut().zip(&parent.0) {
            let shifted = u128::from(from) << bits;
            *word |= shifted as u64 | carry;
            carry = (shifted >> 64) as u64;
        }
    }

    /// The distances, up to `furthest`, of the commands that are not ordered before; nearest first.
    pub fn strangers(&self, furthest: u64) -> impl Iterator<Item = u64> {
        let words = (0..).zip(self.0).filter(|&(_, word)| word != u64::MAX);
        let distances = words.flat_map(|(index, word)| {
            let clear = (0..64).filter(move |bit| word >> bit & 1 == 0);
            clear.map(move |bit| index * 64 + bit + 1)
        });
        distances.take_while(move |&distance| distance <= furthest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_every_third_command_leaves_the_others_unordered() {
        let mut last = Ancestry::default();
        for _ in 0..400 {
            let mut next = Ancestry::default();
            next.inherit(&last, 3);
            last = next;
        }
        let others = (1..=WINDOW).filter(|distance| distance % 3 != 0);
        assert!(last.strangers(u64::MAX).eq(others));
    }
}
