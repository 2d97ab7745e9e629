//! Statements that touch private memory only, and always end.

use super::program::{Generator, Place};
use super::types::{Type, UINT, pick};

/// Where a statement stands, and so how it may leave.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub depth: u32,
    pub in_loop: bool,
    pub returns: Option<Type>,
}

impl Generator {
    pub fn statements(&mut self, count: u8, context: Context) {
        for _ in 0..count {
            let inner = Context {
                depth: context.depth.saturating_sub(1),
                ..context
            };
            match self.rng.u8(..if context.depth == 0 { 12 } else { 19 }) {
                0..5 => self.assignment(),
                5 => self.variable(),
                6 => self.array(),
                7 => self.pointer(),
                8 => self.record_statement(),
                9 => self.union(),
                10..12 => self.jump(context),
                12..14 => self.branch(inner),
                14..17 => self.repeat(inner),
                17 => self.switch(inner),
                _ => self.skip(inner),
            }
        }
    }

    /// Writes `head { … }`, whose variables end with it.
    pub fn block(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        let (places, records) = (self.places.len(), self.records.len());
        self.line(format!("{head} {{").trim_start());
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.line("}");
        self.places.truncate(places);
        self.records.truncate(records);
    }

    /// Some statements, and one whose effect outlives them.
    pub fn body(&mut self, context: Context) {
        let count = self.rng.u8(1..3);
        self.statements(count, context);
        let value = self.expression(UINT, 1);
        self.line(format!("hash = hash * 31 + {value};"));
    }

    pub fn variable(&mut self) {
        let (name, ty) = (self.name("v"), Type::any(&mut self.rng));
        let value = self.expression(ty, 2);
        self.line(format!("{ty} {name} = {value};"));
        self.places.push(Place::new(name, ty));
    }

    pub fn record_variable(&mut self) {
        let name = self.name("r");
        let [first, second, third] = self.fields.map(|ty| self.expression(ty, 1));
        let (one, other) = (
            pick(&mut self.rng, &["", ".cells = "]),
            self.literal(self.fields[1]),
        );
        let rest = format!("{one}{{{second}, [2] = {other}}}, {{{third}}}");
        self.line(format!(
            "{} {name} = {{{first}, {rest}}};",
            self.record_type()
        ));
        self.add_record(name.clone(), &format!("{name}."));
    }

    fn writable(&mut self) -> (String, Type) {
        let writable = self.places.iter().filter(|place| place.writable);
        let place = pick(&mut self.rng, &Vec::from_iter(writable)).clone();
        (self.element_of(&place), place.ty)
    }

    fn assignment(&mut self) {
        let (mut target, mut ty) = self.writable();
        if ty.width > 1 && self.rng.bool() {
            let count = self.rng.usize(1..=ty.width.min(4));
            target += &self.swizzle(ty, count);
            ty = ty.wide(count);
        }
        let cannot_overflow = !ty.signed || (ty.bits < 32 && ty.width == 1);
        let op = match self.rng.u8(..8) {
            0 if cannot_overflow => {
                let step = pick(&mut self.rng, &["++", "--"]);
                return match self.rng.bool() {
                    true => self.line(format!("{step}{target};")),
                    false => self.line(format!("{target}{step};")),
                };
            }
            1 if ty.width == 1 => {
                ty = Type::scalar(&mut self.rng);
                "="
            }
            2..4 if cannot_overflow => pick(&mut self.rng, &["+=", "-="]),
            4..6 => pick(&mut self.rng, &["^=", "^=", "|=", "&=", ">>="]),
            _ => "=",
        };
        let value = self.expression(ty, 2);
        self.line(format!("{target} {op} {value};"));
    }

    fn array(&mut self) {
        let (name, ty) = (self.name("a"), Type::any(&mut self.rng));
        let [a, b] = [(); 2].map(|()| self.expression(ty, 1));
        let len = self.rng.usize(2..5);
        let dimensions = if self.rng.bool() {
            self.line(format!("{ty} {name}[{len}] = {{{a}, {b}}};"));
            vec![len]
        } else {
            self.line(format!("{ty} {name}[][{len}] = {{{{{a}}}, {{{b}}}}};"));
            vec![2, len]
        };
        self.places.push(Place::new(name, ty).array(dimensions));
    }

    fn pointer(&mut self) {
        let (name, (target, ty)) = (self.name("p"), self.writable());
        self.line(format!("{ty} *{name} = &{target};"));
        let alike = self
            .places
            .iter()
            .filter(|place| place.writable && place.ty == ty);
        let other = pick(&mut self.rng, &Vec::from_iter(alike)).clone();
        let (test, other) = (self.condition(), self.element_of(&other));
        self.line(format!("if ({test}) {name} = &{other};"));
        self.places.push(Place::new(format!("(*{name})"), ty));
    }

    fn record_statement(&mut self) {
        let [one, other] = [(); 2].map(|()| pick(&mut self.rng, &self.records));
        match (self.rng.u8(..5), self.procedure.clone()) {
            (0, _) => self.record_variable(),
            (1, _) => self.line(format!("{one} = {other};")),
            (2, _) | (_, None) => {
                let (name, test, ty) = (self.name("q"), self.condition(), self.record_type());
                self.line(format!("{ty} *{name} = {test} ? &{one} : &{other};"));
                self.add_record(format!("(*{name})"), &format!("{name}->"));
            }
            (_, Some(procedure)) => {
                self.line(format!("{one} = {procedure}(id, input, &{other}, &hash);"));
            }
        }
    }

    fn union(&mut self) {
        let (name, whole) = (self.name("u"), Type::scalar(&mut self.rng).wide(8));
        let part = Type::scalar(&mut self.rng);
        let (len, value) = (whole.bits * 8 / part.bits, self.expression(whole, 0));
        self.line(format!(
            "union {{ {whole} whole; {part} parts[{len}]; }} {name} = {{{value}}};"
        ));
        let (at, value) = (self.below(len as usize), self.expression(part, 1));
        self.line(format!("{name}.parts[{at}] ^= {value};"));
        // A pointer to a member would break the aliasing rules, so none may be taken.
        self.places
            .push(Place::new(format!("{name}.whole"), whole).read_only());
    }

    fn jump(&mut self, context: Context) {
        let jump = match context.returns {
            _ if context.in_loop && self.rng.u8(..5) > 0 => {
                pick(&mut self.rng, &["break", "continue"]).to_owned()
            }
            Some(ty) => format!("return {}", self.expression(ty, 1)),
            None => return self.assignment(),
        };
        let test = self.condition();
        self.line(format!("if ({test}) {jump};"));
    }

    fn branch(&mut self, context: Context) {
        let test = self.condition();
        self.block(&format!("if ({test})"), |this| this.body(context));
        if self.rng.bool() {
            self.block("else", |this| this.body(context));
        }
    }

    fn repeat(&mut self, context: Context) {
        let (i, turns) = (self.name("i"), self.name("turns"));
        let count = self.below(5);
        self.line(format!("int {turns} = {count};"));
        let form = self.rng.u8(..3);
        let head = match form {
            0 => format!("for (int {i} = 0; {i} < {turns}; {i}++)"),
            1 => format!("while ({turns}-- > 0)"),
            _ => "do".to_owned(),
        };
        self.block(&head, |this| {
            let counter = if form == 0 { &i } else { &turns };
            this.places
                .push(Place::new(counter, UINT.with_sign(true)).read_only());
            let context = Context {
                in_loop: true,
                ..context
            };
            this.body(context);
            this.jump(context);
            this.assignment();
        });
        if form == 2 {
            self.line(format!("while (--{turns} > 0);"));
        }
    }

    fn switch(&mut self, context: Context) {
        let head = format!("switch ({})", self.below(5));
        let mut labels = ["case 0:", "case 1: case 4:", "case 1 + 2:", "default:"];
        self.rng.shuffle(&mut labels);
        self.block(&head, |this| {
            for label in &labels[..3] {
                this.block(label, |this| this.body(context));
                if this.rng.u8(..3) > 0 {
                    this.line("break;");
                }
            }
        });
    }

    fn skip(&mut self, context: Context) {
        let (label, test) = (self.name("past"), self.condition());
        self.block("", |this| {
            this.assignment();
            this.line(format!("if ({test}) goto {label};"));
            this.body(context);
        });
        self.line(format!("{label}:;"));
    }
}
