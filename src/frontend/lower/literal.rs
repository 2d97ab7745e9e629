//! The values of numbers, characters and strings.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::place::Place;
use super::tags::first_to_hold;
use crate::frontend::builtins::HALF;
use crate::frontend::error::{Error, Result};
use crate::frontend::types::{Qualified, Qualifiers, Type};
use crate::frontend::value::Value;
use crate::ir::{Base, Operand, Scalar, Space, Static, eval};
use crate::source::Span;

impl Lowering<'_> {
    pub(super) fn number(&self, spelling: &str, span: Span) -> Result<Value> {
        let text = spelling.to_ascii_lowercase();
        let is_hex = text.starts_with("0x");
        let is_float = text.contains(['.', if is_hex { 'p' } else { 'e' }]);
        let has_double = self.input.target.double && !self.input.options.single_precision_constant;
        let value = match is_float {
            true if text.ends_with('h') => return Err(Error::unsupported(span, HALF)),
            true => float(&text, has_double),
            false => integer(&text),
        };
        value.ok_or_else(|| {
            let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
            let help = match text.strip_suffix('f') {
                Some(digits) if is_digits(digits) => {
                    Some(format!("a `float` needs a point: write `{digits}.0f`"))
                }
                _ if is_digits(&text) && text.starts_with('0') => {
                    Some("a leading `0` makes a number octal".to_owned())
                }
                _ if is_digits(&text) => Some("it does not fit in 64 bits".to_owned()),
                _ => None,
            };
            Error::new(span, format!("`{spelling}` is not a valid number")).maybe_help(help)
        })
    }

    /// A string literal is an array in constant memory.
    pub(super) fn string(&mut self, parts: &[Arc<str>], span: Span) -> Result<Place> {
        let bytes = string_bytes(parts);
        let ty = Type::Array(
            Rc::new(Type::Scalar(Scalar::I8)),
            Some(bytes.len() as u64 + 1),
        );
        let id = match self.strings.get(&bytes) {
            Some(&id) => id,
            None => {
                let name = format!("\"{}\"", parts.concat());
                let id = self.module.declare_static(Static {
                    name,
                    span,
                    ty: ty.data_type(),
                    space: Space::Constant,
                    initial: Vec::new(),
                })?;
                self.module.define_static(id, &ty, bytes.clone(), span)?;
                *self.strings.entry(bytes).or_insert(id)
            }
        };
        let qualifiers = Qualifiers {
            space: Some(Space::Constant),
            ..Qualifiers::default()
        };
        Ok(Place::whole(
            Base::Static(id),
            Qualified { ty, qualifiers },
            span,
        ))
    }
}

pub fn character(spelling: &str, span: Span) -> Result<Value> {
    let value = match &unescape(spelling)[..] {
        &[byte] => (byte as i8).into(),
        bytes @ [_, _, ..] if bytes.len() <= 4 && spelling.is_ascii() => bytes
            .iter()
            .fold(0, |value, &byte| value << 8 | i128::from(byte)),
        _ => {
            return Err(Error::new(span, "single quotes hold one ASCII character")
                .help("a string stands in double quotes"));
        }
    };
    Ok(Value::integer(Scalar::I32, value))
}

/// Without the closing zero.
pub fn string_bytes(parts: &[Arc<str>]) -> Vec<u8> {
    parts.iter().flat_map(|part| unescape(part)).collect()
}

fn unescape(spelling: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), spelling);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let mut after = escape.chars();
        let letter = after.next().unwrap_or('\\');
        let (code, tail) = match letter {
            '0'..='7' => digits(escape, 8, 3),
            'x' => digits(after.as_str(), 16, usize::MAX),
            'u' => digits(after.as_str(), 16, 4),
            'U' => digits(after.as_str(), 16, 8),
            'e' => (0x1b, after.as_str()),
            _ => (
                "abtnvfr"
                    .find(letter)
                    .map_or(letter.into(), |at| 7 + at as u32),
                after.as_str(),
            ),
        };
        match char::from_u32(code).filter(|_| !matches!(letter, '0'..='7' | 'x')) {
            Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            None => bytes.push(code as u8),
        }
        rest = tail;
    }
    bytes.extend(rest.bytes());
    bytes
}

/// The value of up to `most` leading digits, and what follows them.
fn digits(text: &str, radix: u32, most: usize) -> (u32, &str) {
    let digits = text
        .chars()
        .map_while(|digit| digit.to_digit(radix))
        .take(most);
    let (value, count) = digits.fold((0u32, 0), |(value, count), digit| {
        (value.wrapping_mul(radix).wrapping_add(digit), count + 1)
    });
    (value, &text[count..])
}

fn integer(text: &str) -> Option<Value> {
    let (digits, suffix) = text.split_at(text.trim_end_matches(['u', 'l']).len());
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let value = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?
        .into();
    let types: &[Scalar] = match suffix {
        "" if radix == 10 => &[Scalar::I32, Scalar::I64],
        "" => &[Scalar::I32, Scalar::U32, Scalar::I64],
        "u" => &[Scalar::U32],
        "l" | "ll" => &[Scalar::I64],
        "ul" | "lu" | "ull" | "llu" => &[],
        _ => return None,
    };
    Some(Value::integer(
        first_to_hold(types.iter().copied(), value, value),
        value,
    ))
}

fn float(text: &str, has_double: bool) -> Option<Value> {
    let digits = text.strip_suffix(['f', 'l']).unwrap_or(text);
    let ty = if has_double && !text.ends_with('f') {
        Scalar::F64
    } else {
        Scalar::F32
    };
    let bits = match (digits.strip_prefix("0x"), ty) {
        (Some(hex), _) => eval::nearest(ty, hex_float(hex)?),
        (None, Scalar::F32) => digits.parse::<f32>().ok()?.to_bits().into(),
        (None, _) => digits.parse::<f64>().ok()?.to_bits(),
    };
    Some(Value::scalar(ty, Operand::Const(bits)))
}

/// Reads what follows `0x`, such as `1.8p-3`.
fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut bits = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if bits >> 60 == 0 {
            bits = bits << 4 | digit;
        } else {
            // Digits that do not fit can still break a tie.
            bits |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(libm::scalbn(
        bits as f64,
        exponent.clamp(-4096, 4096) as i32,
    ))
}
