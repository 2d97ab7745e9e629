//! The value of each pure instruction, for constant folding and for the simulator alike.

use super::{BinaryOp, Comparison, Rounding, Scalar, UnaryOp};

pub fn unary(_op: UnaryOp, _ty: Scalar, _value: u64) -> u64 {
    unimplemented!()
}

pub fn binary(_op: BinaryOp, _ty: Scalar, _left: u64, _right: u64) -> u64 {
    unimplemented!()
}

pub fn compare(_op: Comparison, _ty: Scalar, _left: u64, _right: u64) -> bool {
    unimplemented!()
}

pub fn convert(
    _from: Scalar,
    _to: Scalar,
    _rounding: Rounding,
    _saturate: bool,
    _value: u64,
) -> u64 {
    unimplemented!()
}
