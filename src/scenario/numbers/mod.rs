//! Files of numbers: text as people and spreadsheets save it, and NumPy's `.npy`.

mod npy;
mod text;

use super::expression::Amount;

#[derive(Debug, PartialEq)]
pub(super) struct Numbers {
    /// Row by row.
    pub amounts: Vec<Amount>,
    /// Another way in which the file could be meant, if its numbers may have fractions.
    pub doubt: Option<String>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Numbers, String> {
    let numbers = if bytes.starts_with(b"\x93NUMPY") {
        Numbers {
            amounts: npy::read(bytes)?,
            doubt: None,
        }
    } else if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a spreadsheet or an archive: save it as CSV or .npy".to_owned());
    } else {
        text::read(&crate::source::decode(bytes))?
    };
    if numbers.amounts.is_empty() {
        return Err("it holds no numbers".to_owned());
    }
    Ok(numbers)
}
