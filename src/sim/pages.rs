//! Global memory that a launch may write, shared between threads and able to go back in time.
//!
//! Each page has its own lock, its part of the race filter, and its contents from before the launch.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::check::race::{Claim, Claimants, Clash, Filter};
use super::memory::{Memory, count_marked};

const PAGE_BYTES: usize = 8192;

pub type Part<'m> = Memory<&'m mut [u8], &'m mut [u64]>;

#[repr(align(64))]
pub struct Page<'m> {
    part: Part<'m>,
    filter: Filter,
    /// `None` until the page is written.
    before: Option<Saved>,
}

enum Saved {
    Blank,
    Copy(Memory),
}

impl<'m> Page<'m> {
    #[inline(always)]
    pub fn part(&self) -> &Part<'m> {
        &self.part
    }

    #[inline(always)]
    pub fn part_mut(&mut self) -> &mut Part<'m> {
        if self.before.is_none() {
            self.before = Some(self.save());
        }
        &mut self.part
    }

    /// Shows a piece of an access to the race filter. `who` makes the whole access.
    #[inline(always)]
    pub fn claim(&mut self, piece: &Piece, who: Claimants, claim: &Claim) -> Result<(), Clash> {
        let who = who.after(piece.skipped);
        self.filter
            .claim(PAGE_BYTES, piece.range.clone(), who, claim)
    }

    #[inline(never)]
    fn save(&self) -> Saved {
        let Memory {
            bytes,
            written,
            unwritten,
        } = &self.part;
        if *unwritten == bytes.len() {
            return Saved::Blank;
        }
        Saved::Copy(Memory {
            bytes: bytes.to_vec(),
            written: written.to_vec(),
            unwritten: *unwritten,
        })
    }

    fn restore(&mut self, saved: &Saved) {
        match saved {
            Saved::Blank => self.part.erase_all(),
            Saved::Copy(copy) => {
                self.part.bytes.copy_from_slice(&copy.bytes);
                self.part.written.copy_from_slice(&copy.written);
                self.part.unwritten = copy.unwritten;
            }
        }
    }
}

/// The pages that a run changed, as it left them.
pub struct Changes(Vec<(usize, Saved)>);

pub struct Pages<'m> {
    pages: Vec<Mutex<Page<'m>>>,
    unwritten: &'m mut usize,
    /// Nothing had been written before the launch.
    pub started_blank: bool,
}

impl<'m> Pages<'m> {
    pub fn new(memory: &'m mut Memory) -> Pages<'m> {
        let Memory {
            bytes,
            written,
            unwritten,
        } = memory;
        let started_blank = *unwritten == bytes.len();
        let parts = bytes
            .chunks_mut(PAGE_BYTES)
            .zip(written.chunks_mut(PAGE_BYTES / 64));
        let pages = parts.map(|(bytes, written)| {
            let unwritten = match *unwritten {
                0 => 0,
                _ if started_blank => bytes.len(),
                _ => bytes.len() - count_marked(written, 0..bytes.len()),
            };
            Mutex::new(Page {
                part: Memory {
                    bytes,
                    written,
                    unwritten,
                },
                filter: Filter::default(),
                before: None,
            })
        });
        Pages {
            pages: pages.collect(),
            unwritten,
            started_blank,
        }
    }

    pub fn cursor(&self) -> Cursor<'_, 'm> {
        Cursor {
            pages: self,
            held: None,
        }
    }

    fn lock(&self, index: usize) -> MutexGuard<'_, Page<'m>> {
        self.pages[index]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn each(&self) -> impl Iterator<Item = MutexGuard<'_, Page<'m>>> {
        (0..self.pages.len()).map(|index| self.lock(index))
    }

    /// Goes back to before the launch.
    pub fn rewind(&self) {
        for mut page in self.each() {
            page.filter = Filter::default();
            if let Some(before) = page.before.take() {
                page.restore(&before);
            }
        }
    }

    pub fn changes(&self) -> Changes {
        let changed = self
            .each()
            .enumerate()
            .filter(|(_, page)| page.before.is_some());
        Changes(changed.map(|(index, page)| (index, page.save())).collect())
    }

    /// Goes to the end of the run that made the changes, for good.
    pub fn settle(&self, changes: Changes) {
        self.rewind();
        for (index, saved) in changes.0 {
            self.lock(index).restore(&saved);
        }
    }
}

impl Drop for Pages<'_> {
    fn drop(&mut self) {
        *self.unwritten = self.each().map(|page| page.part.unwritten).sum();
    }
}

/// Holds one page at a time, so that neighbouring accesses share a lock and none can deadlock.
pub struct Cursor<'a, 'm> {
    pages: &'a Pages<'m>,
    held: Option<(usize, MutexGuard<'a, Page<'m>>)>,
}

impl<'m> Cursor<'_, 'm> {
    #[inline(always)]
    pub fn page(&mut self, index: usize) -> &mut Page<'m> {
        self.held.take_if(|(held, _)| *held != index);
        &mut self
            .held
            .get_or_insert_with(|| (index, self.pages.lock(index)))
            .1
    }
}

/// The part of a range that lies in one page.
pub struct Piece {
    pub page: usize,
    pub range: Range<usize>,
    /// How many bytes of the whole range come before it.
    pub skipped: usize,
}

#[inline(always)]
pub fn pieces(range: Range<usize>) -> impl Iterator<Item = Piece> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let (page, start) = (at / PAGE_BYTES, at % PAGE_BYTES);
        let (len, skipped) = ((range.end - at).min(PAGE_BYTES - start), at - range.start);
        at += len;
        (len > 0).then_some(Piece {
            page,
            range: start..start + len,
            skipped,
        })
    })
}
