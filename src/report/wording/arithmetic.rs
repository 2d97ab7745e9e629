//! Integer operations with no defined result.

use super::Wording;
use super::phrase::{item, symbol};
use crate::finding::Arithmetic;
use crate::ir::{BinaryOp, Number, Scalar};

pub(super) fn by_zero(wording: &mut Wording, operation: &Arithmetic, count: u64) {
    wording.headline = format!("{} divides an integer by zero", item(&operation.item));
    wording.label(format!("this is {}", written_out(operation)));
    wording.note(format!(
        "a device gives some value and no error; the simulator goes on with {}",
        operation.result
    ));
    wording.note_count(count);
    wording.help("test the divisor first, or find out why it is zero");
}

pub(super) fn overflow(wording: &mut Wording, operation: &Arithmetic, count: u64) {
    let ty = operation.left.ty;
    let (who, name) = (item(&operation.item), ty.name());
    wording.headline = format!("{who} computes a value that does not fit `{name}`");
    let sum = written_out(operation);
    wording.label(match exact(operation) {
        Some(exact) => format!("{sum} = {exact}"),
        None => format!("this is {sum}"),
    });
    let largest = (1_i128 << (ty.bits() - 1)) - 1;
    wording.note(format!("`{name}` holds {} to {largest}", -largest - 1));
    wording.note(format!(
        "signed overflow is undefined; the simulator wraps round, and goes on with {}",
        operation.result
    ));
    wording.note_count(count);
    wording.help(match ty {
        Scalar::I64 => "scale the values down; if wrapping is meant, as in a hash, use `ulong`",
        _ => {
            "cast an operand to `long` before the operation; if wrapping is meant, as in a hash, \
             use `uint`"
        }
    });
}

fn written_out(operation: &Arithmetic) -> String {
    format!(
        "{} {} {}",
        operation.left,
        symbol(operation.op),
        operation.right
    )
}

fn exact(operation: &Arithmetic) -> Option<i128> {
    let value = |number: Number| number.ty.integer(number.bits);
    let (left, right) = (value(operation.left), value(operation.right));
    match operation.op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Sub => left.checked_sub(right),
        BinaryOp::Mul => left.checked_mul(right),
        BinaryOp::Div => left.checked_div(right),
        _ => None,
    }
}
