//! A host made of named arrays, for callers that play a host program themselves.

use std::ops::Range;

use super::{Host, LaunchRecord, Runtime};
use crate::finding::Happening;

/// The address of an array is its index, shifted by so many bits.
const ARRAY_BITS: u32 = usize::BITS - 20;

/// Keeps the host's arrays, and a record of each launch.
#[derive(Debug, Default)]
pub struct Recorder {
    arrays: Vec<(String, Vec<u8>)>,
    /// In the order in which they ran.
    pub launches: Vec<LaunchRecord>,
}

impl Recorder {
    /// What the kernels' `printf` calls printed.
    pub fn printed(&self) -> String {
        let launches = self.launches.iter();
        launches.map(|launch| &*launch.outcome.printed).collect()
    }

    /// What an array holds, without the host using it.
    pub fn peek(&self, span: Range<usize>) -> Option<&[u8]> {
        let (array, within) = split(span);
        self.arrays.get(array)?.1.get(within)
    }
}

fn split(span: Range<usize>) -> (usize, Range<usize>) {
    let start = span.start & ((1 << ARRAY_BITS) - 1);
    (span.start >> ARRAY_BITS, start..start + span.len())
}

impl Host for Recorder {
    fn read<T>(&mut self, span: Range<usize>, reader: impl FnOnce(&[u8]) -> T) -> Option<T> {
        self.peek(span).map(reader)
    }

    fn write(&mut self, span: Range<usize>, writer: impl FnOnce(&mut [u8])) -> Option<()> {
        let (array, within) = split(span);
        self.arrays.get_mut(array)?.1.get_mut(within).map(writer)
    }

    fn name_at(&self, address: usize) -> Option<String> {
        Some(self.arrays.get(address >> ARRAY_BITS)?.0.clone())
    }

    fn launched(&mut self, record: LaunchRecord) {
        self.launches.push(record);
    }
}

impl Runtime<Recorder> {
    /// Makes an array of the host, and gives its addresses.
    pub fn host_array(&mut self, name: &str, bytes: Vec<u8>) -> Range<usize> {
        let start = self.host.arrays.len() << ARRAY_BITS;
        let span = start..start + bytes.len();
        self.host.arrays.push((name.to_owned(), bytes));
        span
    }

    /// The host reads its own memory, which is a fault while a read into it is in flight.
    /// `None` when the span lies in no array.
    pub fn host_read(&mut self, span: Range<usize>) -> Option<Vec<u8>> {
        let name = self.host.name_at(span.start);
        self.host_uses(span.clone(), Happening::HostRead(name));
        self.host.read(span, <[u8]>::to_vec)
    }

    /// The host writes its own memory, which is a fault while any transfer with it is in flight.
    /// `None` when the bytes fit no array.
    pub fn host_write(&mut self, address: usize, bytes: &[u8]) -> Option<()> {
        let span = address..address + bytes.len();
        let name = self.host.name_at(address);
        self.host_uses(span.clone(), Happening::HostWrote(name));
        self.host.write(span, |array| array.copy_from_slice(bytes))
    }
}
