//! Text files as people really save them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and anything else as Latin-1.
/// Every kind of line break becomes `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = guess_encoding(bytes).decode(bytes);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// For a file without a byte order mark. Mostly-ASCII UTF-16 has a zero in every other byte.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let pairs = || bytes.chunks_exact(2).take(512);
    let mostly_zero = |at: usize| {
        let narrow = pairs().filter(|pair| pair[at] == 0 && pair[1 - at] != 0);
        narrow.count() * 2 > pairs().len()
    };
    if mostly_zero(1) {
        UTF_16LE
    } else if mostly_zero(0) {
        UTF_16BE
    } else if str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        WINDOWS_1252
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let saved: [&[u8]; 7] = [
            b"a \xc3\xa9\nb",
            b"\xef\xbb\xbfa \xc3\xa9\r\nb",
            b"a \xe9\rb",
            b"\xff\xfea\0 \0\xe9\0\n\0b\0",
            b"\xfe\xff\0a\0 \0\xe9\0\n\0b",
            b"a\0 \0\xe9\0\r\0\n\0b\0",
            b"\0a\0 \0\xe9\0\n\0b",
        ];
        for bytes in saved {
            assert_eq!(decode(bytes), "a é\nb", "{bytes:?}");
        }
        assert_eq!(decode(b""), "");
    }
}
