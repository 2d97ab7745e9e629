//! Device memory that knows which of its bytes have been written.

use std::ops::{DerefMut, Range};

/// The largest buffer: offsets into one fit 31 bits.
pub const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// Bytes that start unwritten, and read as zero until they are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory<B = Vec<u8>, W = Vec<u64>> {
    pub(super) bytes: B,
    /// One bit for each byte.
    pub(super) written: W,
    pub(super) unwritten: usize,
}

/// What a memory keeps its bytes or its bits in: a vector, or a part of another memory's.
pub trait Storage<T>: DerefMut<Target = [T]> {}

impl<T, S: DerefMut<Target = [T]>> Storage<T> for S {}

impl<B: Storage<u8>, W: Storage<u64>> Memory<B, W> {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Marks a range as written, and hands it out to be filled.
    #[inline(always)]
    pub fn write(&mut self, range: Range<usize>) -> &mut [u8] {
        if self.unwritten > 0 {
            self.unwritten -= mark(&mut self.written, range.clone());
        }
        &mut self.bytes[range]
    }

    #[inline(always)]
    pub fn is_written(&self, range: Range<usize>) -> bool {
        self.unwritten == 0 || all_marked(&self.written, range)
    }

    /// No byte of the range is written.
    pub(super) fn is_blank(&self, range: Range<usize>) -> bool {
        words(range).all(|(word, mask)| self.written[word] & mask == 0)
    }

    /// The unwritten stretches of a range, rising.
    pub(super) fn gaps(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = move |from: usize, flip: u64| {
            words(from..range.end).find_map(|(word, mask)| {
                let found = (self.written[word] ^ flip) & mask;
                (found != 0).then(|| word * 64 + found.trailing_zeros() as usize)
            })
        };
        let mut at = if self.unwritten == 0 {
            range.end
        } else {
            range.start
        };
        std::iter::from_fn(move || {
            let start = first(at, u64::MAX)?;
            at = first(start, 0).unwrap_or(range.end);
            Some(start..at)
        })
    }

    /// Makes a range unwritten again.
    pub(super) fn erase(&mut self, range: Range<usize>) {
        if self.unwritten == self.bytes.len() {
            return;
        }
        self.unwritten += unmark(&mut self.written, range.clone());
        self.bytes[range].fill(0);
    }

    pub(super) fn erase_all(&mut self) {
        if self.unwritten < self.bytes.len() {
            self.unwritten = self.bytes.len();
            self.written.fill(0);
            self.bytes.fill(0);
        }
    }
}

impl Memory {
    pub fn unwritten(len: usize) -> Memory {
        Memory {
            bytes: vec![0; len],
            written: vec![0; len.div_ceil(64)],
            unwritten: len,
        }
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Memory {
        let written = vec![u64::MAX; bytes.len().div_ceil(64)];
        Memory {
            bytes,
            written,
            unwritten: 0,
        }
    }

    /// A range as a memory of its own, unwritten where this one is.
    pub fn extract(&self, range: Range<usize>) -> Memory {
        let mut part = Memory::unwritten(range.len());
        part.copy_from(0, self, range);
        part
    }

    /// Copies a range of `source` to `at`; unwritten bytes stay unwritten.
    pub fn copy_from(&mut self, at: usize, source: &Memory, range: Range<usize>) {
        self.write(at..at + range.len())
            .copy_from_slice(&source.bytes[range.clone()]);
        for gap in source.gaps(range.clone()) {
            let start = at + gap.start - range.start;
            self.erase(start..start + gap.len());
        }
    }
}

/// The words of a bitmap that a range of bits overlaps, each with the mask of its part.
#[inline(always)]
fn words(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let last = if range.is_empty() {
        0
    } else {
        range.end.div_ceil(64)
    };
    (range.start / 64..last).map(move |word| {
        let low = range.start.saturating_sub(word * 64);
        let high = (range.end - word * 64).min(64);
        (word, (u64::MAX >> (64 - (high - low))) << low)
    })
}

#[inline(always)]
pub(super) fn all_marked(bitmap: &[u64], range: Range<usize>) -> bool {
    words(range).all(|(word, mask)| bitmap[word] & mask == mask)
}

pub(super) fn count_marked(bitmap: &[u64], range: Range<usize>) -> usize {
    words(range)
        .map(|(word, mask)| (bitmap[word] & mask).count_ones() as usize)
        .sum()
}

/// Sets bits, and counts those that were clear.
#[inline(always)]
pub(super) fn mark(bitmap: &mut [u64], range: Range<usize>) -> usize {
    words(range).fold(0, |count, (word, mask)| {
        let fresh = !bitmap[word] & mask;
        bitmap[word] |= mask;
        count + fresh.count_ones() as usize
    })
}

/// Clears bits, and counts those that were set.
fn unmark(bitmap: &mut [u64], range: Range<usize>) -> usize {
    words(range).fold(0, |count, (word, mask)| {
        let lost = bitmap[word] & mask;
        bitmap[word] &= !mask;
        count + lost.count_ones() as usize
    })
}
