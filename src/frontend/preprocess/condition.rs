//! The arithmetic of `#if`.

use super::expand::Item;
use super::lexer::{is_punct, spelling, word};
use super::{Flow, Preprocessor};
use crate::frontend::error::{Error, Result};
use crate::frontend::limits::MACRO_NESTING;
use crate::frontend::literal;
use crate::frontend::syntax::ast::Infix;
use crate::frontend::token::{Token, TokenKind};
use crate::ir::{BinaryOp, Number, Scalar, UnaryOp, eval};
use crate::source::Span;

#[derive(Clone, Copy)]
enum Operator {
    Either,
    Both,
    Plain(Infix),
}

/// A binary operator, and how tightly it binds.
fn operator(token: &Token) -> Option<(Operator, u8)> {
    use Operator::*;
    Some(match &*spelling(token) {
        "||" => (Either, 1),
        "&&" => (Both, 2),
        symbol => {
            let (op, precedence) = Infix::from_symbol(symbol)?;
            (Plain(op), precedence)
        }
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
            Err(error) => self.report(error).map(|()| false),
        }
    }

    /// Reads the operand of `defined`.
    pub(super) fn defined(&mut self, span: Span) -> Flow<Item> {
        let parenthesised = self.take("(")?;
        let operand = self.next_written()?;
        let name = operand.as_ref().and_then(|item| word(&item.token));
        if name.is_none() || (parenthesised && !self.take(")")?) {
            self.report(Error::new(
                span,
                "expected `defined NAME` or `defined(NAME)`",
            ))?;
        }
        let known = name.is_some_and(|name| self.macros.contains_key(name));
        Ok(Item::number(known.into(), span))
    }
}

type Reading = Result<Number>;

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

    fn expect(&mut self, punct: &str) -> Result<()> {
        if self.take(punct) {
            return Ok(());
        }
        Err(self.expected(&format!("`{punct}`")))
    }

    fn expected(&self, what: &str) -> Error {
        match self.rest.first() {
            Some(found) => {
                let message = format!(
                    "expected {what} in this condition, found `{}`",
                    spelling(found)
                );
                Error::new(found.span, message)
            }
            None => Error::new(
                self.last,
                format!("expected {what} before the condition ends"),
            ),
        }
    }

    fn nested(&mut self, read: fn(&mut Self, bool) -> Reading, used: bool) -> Reading {
        self.depth += 1;
        MACRO_NESTING.check_count(self.depth, self.last)?;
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
            let divides = matches!(
                op,
                Operator::Plain(Infix::Arithmetic(BinaryOp::Div | BinaryOp::Rem))
            );
            if used && divides && right.bits == 0 {
                return Err(Error::new(span, "this condition divides by zero")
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
            TokenKind::Char(text) => character(text, token.span),
            _ => None,
        });
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.advance();
        Ok(value)
    }
}

fn apply(op: Operator, left: Number, right: Number) -> Number {
    let ty = match op {
        Operator::Plain(Infix::Arithmetic(BinaryOp::Shl | BinaryOp::Shr)) => left.ty,
        _ => common(left, right),
    };
    match op {
        Operator::Either => signed(left.bits != 0 || right.bits != 0),
        Operator::Both => signed(left.bits != 0 && right.bits != 0),
        Operator::Plain(Infix::Compare(op)) => signed(eval::compare(op, ty, left.bits, right.bits)),
        Operator::Plain(Infix::Arithmetic(op)) => Number {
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

/// In a condition every integer has 64 bits.
fn integer(text: &str) -> Option<Number> {
    let text = text.to_ascii_lowercase();
    let value = literal::integer(&text)?.as_integer()?;
    Some(match i64::try_from(value) {
        Ok(value) if !text.contains('u') => signed(value),
        _ => Number {
            ty: Scalar::U64,
            bits: value as u64,
        },
    })
}

fn character(text: &str, span: Span) -> Option<Number> {
    Some(signed(
        literal::character(text, span).ok()?.as_integer()? as i64
    ))
}
