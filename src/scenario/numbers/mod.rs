//! Files of numbers: text as people and spreadsheets save it, and NumPy's `.npy`.

mod field;
mod npy;
mod table;
mod text;

use super::expression::Amount;

/// Reading text takes many times its size in memory.
const MAX_TEXT_BYTES: usize = 32 << 20;

pub(super) struct Numbers<'b> {
    pub len: usize,
    /// The number at an index, counted row by row.
    pub at: Box<dyn Fn(usize) -> Amount + 'b>,
    /// Other ways in which the file could be meant.
    pub doubts: Vec<String>,
}

/// `has_fractions`: the numbers need not be whole.
pub(super) fn read(bytes: &[u8], has_fractions: bool) -> Result<Numbers<'_>, String> {
    let numbers = if bytes.starts_with(npy::MAGIC) {
        npy::read(bytes)?
    } else if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a spreadsheet or an archive: save it as CSV or .npy".to_owned());
    } else if bytes.len() > MAX_TEXT_BYTES {
        return Err(format!(
            "it is more than {} MiB of text: save it as .npy",
            MAX_TEXT_BYTES >> 20
        ));
    } else {
        text::read(&crate::source::decode(bytes), has_fractions)?
    };
    if numbers.len == 0 {
        return Err("it holds no numbers".to_owned());
    }
    Ok(numbers)
}

#[cfg(test)]
impl Numbers<'_> {
    fn reals(self) -> Vec<f64> {
        (0..self.len).map(self.at).map(Amount::real).collect()
    }
}
