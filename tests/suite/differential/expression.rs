//! Expressions that have no side effect, and are defined for every value of their variables.

use super::program::{Generator, INPUT_LEN, Place};
use super::types::{Type, UINT, awkward, pick};

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

impl Generator {
    /// An expression of exactly this type, which needs no brackets round it.
    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty);
        };
        let text = match self.rng.u8(..20) {
            0..6 => self.arithmetic(ty, depth),
            6..9 => self.built_in(ty, depth),
            9..11 => self.logic(ty, depth),
            11..13 => return self.conversion(ty, depth),
            13 => return self.through_float(ty, depth),
            14 => return self.call(ty, depth),
            15..18 if ty.width > 1 => return self.rearranged(ty, depth),
            15..17 => self.mixed(depth),
            17 => self.unbracketed(),
            _ => return self.leaf(ty),
        };
        // Scalars are promoted, and some results differ in sign.
        match ty.width {
            1 => format!("({ty})({text})"),
            _ => format!("as_{ty}({text})"),
        }
    }

    /// A test that often differs between work-items.
    pub fn condition(&mut self) -> String {
        let ty = Type::scalar(&mut self.rng);
        let (a, b) = (self.expression(ty, 1), self.leaf(ty));
        match self.rng.u8(..8) {
            0 => format!("{} && {}", self.condition(), self.condition()),
            1 => format!("({a} & 1 || !({b} & 2))"),
            2..5 => format!("{} < {}", self.below(5), self.rng.u8(1..5)),
            _ => format!("{a} {} {b}", pick(&mut self.rng, &COMPARISONS)),
        }
    }

    /// A `uint` that is less than `end`.
    pub fn below(&mut self, end: usize) -> String {
        let plain = self.places.iter().filter(|place| place.is_plain_scalar());
        let plain: Vec<_> = plain.map(|place| place.text.clone()).collect();
        let variable = pick(&mut self.rng, &plain);
        format!("((uint){variable} ^ id) % {end}")
    }

    /// The text of a place, with an index for each of its dimensions.
    pub fn element_of(&mut self, place: &Place) -> String {
        let mut text = place.text.clone();
        for &len in &place.dimensions {
            text = match self.rng.u8(..4) {
                0 => format!("{text}[{}]", self.rng.usize(..len)),
                1 => format!("(*({text} + {}))", self.below(len)),
                _ => format!("{text}[{}]", self.below(len)),
            };
        }
        text
    }

    /// Selects components, no one twice.
    pub fn swizzle(&mut self, of: Type, count: usize) -> String {
        if count * 2 == of.width && self.rng.bool() {
            return pick(&mut self.rng, &[".lo", ".hi", ".even", ".odd"]).to_owned();
        }
        let (start, letters) = match of.width <= 4 && self.rng.bool() {
            true => (".", "xyzw"),
            false => (".s", "0123456789abcdef"),
        };
        let mut letters: Vec<char> = letters.chars().take(of.width).collect();
        self.rng.shuffle(&mut letters);
        start.chars().chain(letters.drain(..count)).collect()
    }

    pub fn literal(&mut self, ty: Type) -> String {
        let bits = awkward(&mut self.rng, ty.bits);
        let suffix = if ty.bits == 64 { "UL" } else { "U" };
        match self.rng.bool() {
            true => format!("({}){bits}{suffix}", ty.element()),
            false => format!("({}){bits:#x}", ty.element()),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        match self.rng.u8(..8) {
            0 => format!("({ty})({})", self.literal(ty)),
            1 if ty.width > 1 => {
                let (width, at) = (ty.width, self.below(INPUT_LEN / 16));
                format!("convert_{ty}(vload{width}({at}, input))")
            }
            _ => {
                let place = pick(&mut self.rng, &self.places);
                let text = self.element_of(&place);
                self.adapt(text, place.ty, ty)
            }
        }
    }

    fn adapt(&mut self, text: String, from: Type, to: Type) -> String {
        if from == to {
            text
        } else if from.width == to.width {
            match to.width == 1 && self.rng.bool() {
                true => format!("({to}){text}"),
                false => format!("convert_{to}({text})"),
            }
        } else if from.width > to.width {
            let part = format!("({text}){}", self.swizzle(from, to.width));
            self.adapt(part, from.wide(to.width), to)
        } else {
            let first = self.adapt(text, from, to.element());
            let rest: Vec<_> = (1..to.width).map(|_| self.literal(to)).collect();
            format!("(({to})({first}) ^ ({to})(0, {}))", rest.join(", "))
        }
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let (a, b) = (self.expression(ty, depth), self.expression(ty, depth));
        let shrunk = |value: &str, bits: u32| format!("({value} >> {bits})");
        let half = ty.bits / 2;
        // Two `ushort`s are multiplied as `int`s.
        let may_overflow = ty.signed || (ty.bits == 16 && ty.width == 1);
        match pick(
            &mut self.rng,
            &[
                "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "-x", "~x",
            ],
        ) {
            op @ ("+" | "-") if ty.signed => format!("{} {op} {}", shrunk(&a, 1), shrunk(&b, 1)),
            "*" if may_overflow => format!("{} * {}", shrunk(&a, half), shrunk(&b, half)),
            op @ ("/" | "%") => {
                let divisor = shrunk(&b, self.rng.u32(..ty.bits));
                format!(
                    "{} {op} ({divisor} | ({ty})(1))",
                    shrunk(&a, ty.signed.into())
                )
            }
            "<<" => {
                let count = format!("({b} & ({ty})({}))", pick(&mut self.rng, &[7, 15, 127]));
                match ty.width == 1 && ty.bits < 32 {
                    true => format!("(uint){a} << {count}"),
                    false => format!("as_{0}({a}) << as_{0}{count}", ty.unsigned()),
                }
            }
            "-x" => format!("-{}", shrunk(&a, ty.signed.into())),
            "~x" => format!("~{a}"),
            op => format!("{a} {op} {b}"),
        }
    }

    fn built_in(&mut self, ty: Type, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.expression(ty, depth));
        let c = self.leaf(ty);
        let (name, arguments) = match self.rng.u8(..12) {
            0 => return format!("clamp({a}, min({b}, {c}), max({b}, {c}))"),
            1 if ty.bits > 8 => {
                let bits = ty.bits / 2;
                let (high, low) = (
                    Type { bits, ..ty },
                    Type {
                        bits,
                        ..ty.unsigned()
                    },
                );
                (
                    "upsample",
                    vec![self.expression(high, depth), self.leaf(low)],
                )
            }
            2 if ty.bits == 32 => {
                let small = |value| format!("{value} >> 20");
                ("mad24", vec![small(a), small(b), small(c)])
            }
            1..5 => (pick(&mut self.rng, &["clz", "popcount"]), vec![a]),
            5 => ("abs", vec![format!("({ty})({a} | ({ty})(1))")]),
            6..8 => (
                pick(&mut self.rng, &["bitselect", "select", "mad_sat"]),
                vec![a, b, c],
            ),
            _ => {
                let names = [
                    "min", "max", "abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi",
                    "rotate",
                ];
                match pick(&mut self.rng, &names) {
                    // PoCL 3.1 is wrong where a constant makes the signed difference overflow.
                    "abs_diff" if ty.signed && ty.bits >= 32 => {
                        ("abs_diff", vec![format!("{a} >> 1"), format!("{b} >> 1")])
                    }
                    name => (name, vec![a, b]),
                }
            }
        };
        format!("{name}({})", arguments.join(", "))
    }

    fn logic(&mut self, ty: Type, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.expression(ty, depth));
        let op = pick(&mut self.rng, &COMPARISONS);
        match self.rng.u8(..6) {
            0 => format!("{a} {op} {b}"),
            1 => format!("!{a}"),
            2 => format!("{a} {} {b}", pick(&mut self.rng, &["&&", "||"])),
            3 => format!("{} {op} {} ? {a} : {b}", self.leaf(ty), self.leaf(ty)),
            4 => {
                let tested = Type::any(&mut self.rng).with_sign(true);
                let name = pick(&mut self.rng, &["any", "all"]);
                format!("{name}({}) ? {a} : {b}", self.leaf(tested))
            }
            _ => format!("{} ? {a} : {b}", self.condition()),
        }
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> String {
        let from = Type::scalar(&mut self.rng);
        let width = (ty.bits * ty.width as u32 / from.bits) as usize;
        if ty.width != 3 && (1..=16).contains(&width) && self.rng.bool() {
            return format!("as_{ty}({})", self.expression(from.wide(width), depth));
        }
        let value = self.expression(from.wide(ty.width), depth);
        format!(
            "convert_{ty}{}({value})",
            pick(&mut self.rng, &["", "_sat"])
        )
    }

    /// Uses only floating-point operations that are correctly rounded, and cannot be fused.
    fn through_float(&mut self, ty: Type, depth: u32) -> String {
        let from = Type::scalar(&mut self.rng).wide(ty.width);
        let value = self.expression(from, depth);
        let (float, suffix) = pick(&mut self.rng, &[("float", "f"), ("double", "")]);
        let (rounding, op) = (
            pick(&mut self.rng, &ROUNDINGS),
            pick(&mut self.rng, &["*", "+", "-"]),
        );
        let constant = pick(&mut self.rng, &["0.5", "0.37", "-1.75", "1e-3", "0x1.8p1"]);
        let real = format!(
            "convert_{float}{}({value}) {op} {constant}{suffix}",
            ty.suffix()
        );
        format!("convert_{ty}_sat{rounding}({real})")
    }

    fn call(&mut self, ty: Type, depth: u32) -> String {
        let Some(function) = self.rng.choice(&self.functions).cloned() else {
            return self.leaf(ty);
        };
        let [a, b] = function.parameters.map(|ty| self.expression(ty, depth));
        let record = pick(&mut self.rng, &self.records);
        let text = format!("{}(id, input, {a}, {b}, {record})", function.name);
        self.adapt(text, function.result, ty)
    }

    fn rearranged(&mut self, ty: Type, depth: u32) -> String {
        if ty.width != 3 && self.rng.u8(..4) == 0 {
            let source = ty.wide(pick(&mut self.rng, &[2, 4]));
            let (values, mask) = (self.expression(source, depth), self.leaf(ty.unsigned()));
            return match self.rng.bool() {
                true => format!("shuffle({values}, {mask})"),
                false => format!("shuffle2({values}, {}, {mask})", self.leaf(source)),
            };
        }
        let mut parts = Vec::new();
        let mut left = ty.width;
        while left > 0 {
            let fitting = [1, 2, 3, 4, 8]
                .into_iter()
                .filter(|&width| width <= left.min(ty.width - 1));
            let width = pick(&mut self.rng, &Vec::from_iter(fitting));
            parts.push(self.expression(ty.wide(width), depth.min(1)));
            left -= width;
        }
        format!("(({ty})({}))", parts.join(", "))
    }

    /// Scalars of two types, which the usual arithmetic conversions bring to one.
    fn mixed(&mut self, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| {
            let ty = Type::scalar(&mut self.rng);
            self.expression(ty, depth)
        });
        match pick(&mut self.rng, &["<", ">=", "==", "^", "|", "/", "+", "?"]) {
            "/" => format!("({a} >> 1) / ({b} | 1)"),
            "+" => format!("(({a} >> 1) + ({b} >> 1)) >> 3"),
            "?" => format!("({} ? {a} : {b}) >> 5", self.condition()),
            op => format!("{a} {op} {b}"),
        }
    }

    /// Unsigned operands with no brackets, so that precedence decides.
    fn unbracketed(&mut self) -> String {
        let operators = [
            "+", "-", "*", "&", "|", "^", ">>", "<<", "<", "==", "&&", "||",
        ];
        let mut text = self.leaf(UINT);
        for _ in 0..self.rng.u8(2..5) {
            text += &format!(" {} {}", pick(&mut self.rng, &operators), self.leaf(UINT));
        }
        text
    }
}
