//! The arithmetic of `#if`.

use super::expand::Item;
use super::lexer::{is_punct, spelling, word};
use super::{Flow, Mistake, NESTING, Preprocessor};
use crate::frontend::token::{Token, TokenKind};
use crate::ir::{BinaryOp, Comparison, Number, Scalar, UnaryOp, eval};
use crate::source::Span;

#[derive(Clone, Copy)]
enum Operator {
    Either,
    Both,
    Compare(Comparison),
    Compute(BinaryOp),
}

/// A binary operator, and how tightly it binds.
fn operator(token: &Token) -> Option<(Operator, u8)> {
    use Operator::*;
    Some(match &*spelling(token) {
        "||" => (Either, 1),
        "&&" => (Both, 2),
        "|" => (Compute(BinaryOp::Or), 3),
        "^" => (Compute(BinaryOp::Xor), 4),
        "&" => (Compute(BinaryOp::And), 5),
        "==" => (Compare(Comparison::Eq), 6),
        "!=" => (Compare(Comparison::Ne), 6),
        "<" => (Compare(Comparison::Lt), 7),
        "<=" => (Compare(Comparison::Le), 7),
        ">" => (Compare(Comparison::Gt), 7),
        ">=" => (Compare(Comparison::Ge), 7),
        "<<" => (Compute(BinaryOp::Shl), 8),
        ">>" => (Compute(BinaryOp::Shr), 8),
        "+" => (Compute(BinaryOp::Add), 9),
        "-" => (Compute(BinaryOp::Sub), 9),
        "*" => (Compute(BinaryOp::Mul), 10),
        "/" => (Compute(BinaryOp::Div), 10),
        "%" => (Compute(BinaryOp::Rem), 10),
        _ => return None,
    })
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, line: Vec<Token>, directive: Span) -> Flow<bool> {
        self.in_condition = true;
        let tokens = self.expand_line(line)?;
        self.in_condition = false;
        let mut reader = Reader {
            rest: &tokens,
            last: directive,
            depth: 0,
        };
        match reader.whole() {
            Ok(value) => Ok(value.bits != 0),
            Err(mistake) => {
                self.within(NESTING, reader.depth, Some(mistake.span))?;
                self.report(mistake).map(|()| false)
            }
        }
    }

    /// Reads the operand of `defined`.
    pub(super) fn defined(&mut self, span: Span) -> Flow<Item> {
        let parenthesised = self.take("(")?;
        let operand = self.next_written()?;
        let name = operand.as_ref().and_then(|item| word(&item.token));
        if name.is_none() || (parenthesised && !self.take(")")?) {
            self.report(Mistake::new(
                span,
                "expected `defined NAME` or `defined(NAME)`",
            ))?;
        }
        let known = name.is_some_and(|name| self.macros.contains_key(name));
        Ok(Item::number(known.into(), span))
    }
}

type Reading = Result<Number, Mistake>;

/// Where `used` is false the value is thrown away, so dividing by zero is no mistake.
struct Reader<'a> {
    rest: &'a [Token],
    last: Span,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn whole(&mut self) -> Reading {
        let value = self.choice(true)?;
        match self.rest {
            [] => Ok(value),
            _ => Err(self.expected("an operator")),
        }
    }

    fn advance(&mut self) -> Option<&'a Token> {
        let token = self.rest.split_off_first()?;
        self.last = token.span;
        Some(token)
    }

    fn take(&mut self, punct: &str) -> bool {
        self.rest
            .first()
            .is_some_and(|token| is_punct(token, punct))
            && self.advance().is_some()
    }

    fn expect(&mut self, punct: &str) -> Result<(), Mistake> {
        if self.take(punct) {
            return Ok(());
        }
        Err(self.expected(&format!("`{punct}`")))
    }

    fn expected(&self, what: &str) -> Mistake {
        match self.rest.first() {
            Some(found) => {
                let message = format!(
                    "expected {what} in this condition, found `{}`",
                    spelling(found)
                );
                Mistake::new(found.span, message)
            }
            None => Mistake::new(
                self.last,
                format!("expected {what} before the condition ends"),
            ),
        }
    }

    fn nested(&mut self, read: fn(&mut Self, bool) -> Reading, used: bool) -> Reading {
        self.depth += 1;
        if self.depth > NESTING.limit {
            return Err(Mistake::new(self.last, NESTING.what));
        }
        let value = read(self, used)?;
        self.depth -= 1;
        Ok(value)
    }

    fn choice(&mut self, used: bool) -> Reading {
        let test = self.binary(0, used)?;
        if !self.take("?") {
            return Ok(test);
        }
        let holds = test.bits != 0;
        let then = self.nested(Self::choice, used && holds)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::choice, used && !holds)?;
        let bits = if holds { then.bits } else { otherwise.bits };
        Ok(Number {
            ty: common(then, otherwise),
            bits,
        })
    }

    fn binary(&mut self, above: u8, used: bool) -> Reading {
        let mut left = self.unary(used)?;
        while let Some((op, level)) = self
            .rest
            .first()
            .and_then(operator)
            .filter(|op| op.1 > above)
        {
            self.advance();
            let span = self.last;
            let decided = match op {
                Operator::Either => left.bits != 0,
                Operator::Both => left.bits == 0,
                _ => false,
            };
            let right = self.binary(level, used && !decided)?;
            let divides = matches!(op, Operator::Compute(BinaryOp::Div | BinaryOp::Rem));
            if used && divides && right.bits == 0 {
                return Err(Mistake::new(span, "this condition divides by zero")
                    .help("in `#if`, a name that is not a macro counts as 0"));
            }
            left = apply(op, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self, used: bool) -> Reading {
        if self.take("(") {
            let value = self.nested(Self::choice, used)?;
            return self.expect(")").map(|()| value);
        }
        let Some(sign) = ["+", "-", "~", "!"]
            .into_iter()
            .find(|sign| self.take(sign))
        else {
            return self.operand();
        };
        let Number { ty, bits } = self.nested(Self::unary, used)?;
        let bits = match sign {
            "!" => return Ok(signed(bits == 0)),
            "-" => eval::unary(UnaryOp::Negate, ty, bits),
            "~" => !bits,
            _ => bits,
        };
        Ok(Number { ty, bits })
    }

    fn operand(&mut self) -> Reading {
        let value = self.rest.first().and_then(|token| match &token.kind {
            TokenKind::Word(name) => Some(signed(&**name == "true")),
            TokenKind::Number(text) => integer(text),
            TokenKind::Char(text) => character(text).map(signed),
            _ => None,
        });
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.advance();
        Ok(value)
    }
}

fn apply(op: Operator, left: Number, right: Number) -> Number {
    let ty = match op {
        Operator::Compute(BinaryOp::Shl | BinaryOp::Shr) => left.ty,
        _ => common(left, right),
    };
    match op {
        Operator::Either => signed(left.bits != 0 || right.bits != 0),
        Operator::Both => signed(left.bits != 0 && right.bits != 0),
        Operator::Compare(op) => signed(eval::compare(op, ty, left.bits, right.bits)),
        Operator::Compute(op) => Number {
            ty,
            bits: eval::binary(op, ty, left.bits, right.bits),
        },
    }
}

fn common(left: Number, right: Number) -> Scalar {
    if left.ty.is_signed() {
        right.ty
    } else {
        left.ty
    }
}

fn signed(value: impl Into<i64>) -> Number {
    Number {
        ty: Scalar::I64,
        bits: value.into() as u64,
    }
}

fn integer(text: &str) -> Option<Number> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let bits = u64::from_str_radix(digits, radix).ok()?;
    let unsigned = text.contains('u') || i64::try_from(bits).is_err();
    let ty = if unsigned { Scalar::U64 } else { Scalar::I64 };
    Some(Number { ty, bits })
}

fn character(text: &str) -> Option<i8> {
    let byte = match text.as_bytes() {
        [plain] => *plain,
        [b'\\', b'x', ..] => u8::from_str_radix(&text[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&text[1..], 8).ok()?,
        [b'\\', letter] => b"abtnvfr"
            .iter()
            .position(|known| known == letter)
            .map_or(*letter, |at| 7 + at as u8),
        _ => return None,
    };
    Some(byte as i8)
}
