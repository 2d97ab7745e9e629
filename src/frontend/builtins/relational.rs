//! The functions that test components, and those that choose among them.

use super::math::{BINARY, UNARY};
use super::scalars::{Scalars, ZERO};
use super::signature::NUMBERS;
use super::signature::Parameter::{Any, Mask, Same};
use super::{Builtin, Error, Result, Signature, Site, Value, row};
use crate::frontend::types::Type;
use crate::ir::BinaryOp::{self, And, Or};
use crate::ir::Comparison::{self, *};
use crate::ir::Operand;
use crate::ir::Scalar::*;

const SIGNS: Signature = Signature::generic(&[I32, I64, I16, I8], &[Same]);
const SHUFFLED_WIDTHS: &[u8] = &[2, 4, 8, 16];

#[rustfmt::skip]
pub const TABLE: &[Builtin] = &[
    row("isequal", BINARY, |site| compare(site, Eq)),
    row("isnotequal", BINARY, |site| compare(site, Ne)),
    row("isgreater", BINARY, |site| compare(site, Gt)),
    row("isgreaterequal", BINARY, |site| compare(site, Ge)),
    row("isless", BINARY, |site| compare(site, Lt)),
    row("islessequal", BINARY, |site| compare(site, Le)),
    row("islessgreater", BINARY, |site| test(site, |s, [x, y, _]| both(s, Lt, Or, [[x, y], [y, x]]))),
    row("isordered", BINARY, |site| test(site, |s, [x, y, _]| both(s, Eq, And, [[x, x], [y, y]]))),
    row("isunordered", BINARY, |site| test(site, |s, [x, y, _]| both(s, Ne, Or, [[x, x], [y, y]]))),
    row("isnan", UNARY, |site| test(site, |s, [x, ..]| s.compare(Ne, x, x))),
    row("isinf", UNARY, |site| test(site, |s, [x, ..]| s.compare_size(Eq, x, f64::INFINITY))),
    row("isfinite", UNARY, |site| test(site, |s, [x, ..]| s.compare_size(Lt, x, f64::INFINITY))),
    row("isnormal", UNARY, |site| test(site, is_normal)),
    row("signbit", UNARY, |site| test(site, |s, [x, ..]| s.is_negative(x))),
    row("any", SIGNS, |site| top_bits(site, Or)),
    row("all", SIGNS, |site| top_bits(site, And)),
    row("select", Signature::generic(NUMBERS, &[Same, Same, Mask]), select),
    row("bitselect", Signature::generic(NUMBERS, &[Same, Same, Same]), |site| site.each(|s, [a, b, c]| s.blend(a, b, c))),
    row("shuffle", Signature::generic(NUMBERS, &[Same, Any]).widths(SHUFFLED_WIDTHS), shuffle),
    row("shuffle2", Signature::generic(NUMBERS, &[Same, Same, Any]).widths(SHUFFLED_WIDTHS), shuffle),
];

/// True is the `int` 1 for a scalar, and all ones in a vector.
fn test(
    site: &mut Site<'_>,
    holds: impl Fn(&mut Scalars<'_>, [Operand; 3]) -> Operand,
) -> Result<Value> {
    if site.width == 1 {
        return site.each_to(I32, holds);
    }
    let mask = site.ty.signed();
    site.each_to(mask, |s, arguments| {
        let truth = holds(s, arguments);
        s.of(mask)
            .select(truth, Operand::Const(mask.truncate(u64::MAX)), ZERO)
    })
}

fn compare(site: &mut Site<'_>, op: Comparison) -> Result<Value> {
    test(site, |s, [x, y, _]| s.compare(op, x, y))
}

fn both(s: &mut Scalars<'_>, op: Comparison, join: BinaryOp, pairs: [[Operand; 2]; 2]) -> Operand {
    let [first, second] = pairs.map(|[x, y]| s.compare(op, x, y));
    s.of(I32).binary(join, first, second)
}

fn is_normal(s: &mut Scalars<'_>, [x, ..]: [Operand; 3]) -> Operand {
    let least = if s.ty == F32 {
        f32::MIN_POSITIVE.into()
    } else {
        f64::MIN_POSITIVE
    };
    let large = s.compare_size(Ge, x, least);
    let finite = s.compare_size(Lt, x, f64::INFINITY);
    s.of(I32).binary(And, large, finite)
}

fn top_bits(site: &mut Site<'_>, join: BinaryOp) -> Result<Value> {
    let components = site.values.concat();
    let joined = site
        .scalars()
        .fold(&components, |s, a, b| s.binary(join, a, b));
    Ok(Value::scalar(I32, site.scalars().is_negative(joined)))
}

fn select(site: &mut Site<'_>) -> Result<Value> {
    let is_vector = site.width > 1;
    site.each(|s, [otherwise, then, mask]| {
        let chosen = if is_vector {
            s.is_negative(mask)
        } else {
            s.bits().compare(Ne, mask, ZERO)
        };
        s.select(chosen, then, otherwise)
    })
}

fn shuffle(site: &mut Site<'_>) -> Result<Value> {
    let indices = site.values.pop().unwrap_or_default();
    let (mask, wanted) = (&site.call.arguments[site.values.len()], site.ty.unsigned());
    if !SHUFFLED_WIDTHS
        .iter()
        .any(|&width| mask.value.ty == Type::Vector(wanted, width))
    {
        let message = format!(
            "the mask of this shuffle must be a vector of 2, 4, 8 or 16 `{}`s",
            wanted.name()
        );
        return Err(Error::new(mask.span, message).label(format!("this is `{}`", mask.value.ty)));
    }
    let choices = site.values.concat();
    let picked = indices
        .iter()
        .map(|&index| pick(&mut site.scalars(), &choices, index))
        .collect();
    Ok(Value::numeric(site.ty, picked))
}

/// Each bit of the index halves the choices.
fn pick(s: &mut Scalars<'_>, choices: &[Operand], index: Operand) -> Operand {
    let mut left = choices.to_vec();
    for bit in 0..choices.len().ilog2() {
        let masked = s.bits().binary(And, index, Operand::Const(1 << bit));
        let odd = s.bits().compare(Ne, masked, ZERO);
        left = left
            .chunks(2)
            .map(|pair| s.select(odd, pair[1], pair[0]))
            .collect();
    }
    left[0]
}
