//! Whole kernels: their types, their helper functions, and the steps in which work-items cooperate.

use fastrand::Rng;

use super::statement::Context;
use super::types::{Type, UINT, pick};

pub const INPUT_LEN: usize = 64;
/// The output starts with a cell for each of these, whose order does not matter.
const ATOMICS: [&str; 7] = ["add", "sub", "or", "xor", "max", "min", "and"];
const OUTPUTS_PER_ITEM: usize = 2;

/// A kernel `NAME(input, output)`, with all that it needs. Its output starts as zeros.
pub struct Kernel {
    pub name: String,
    pub source: String,
    pub global: [usize; 2],
    pub local: [usize; 2],
}

impl Kernel {
    pub fn generate(seed: u64) -> Kernel {
        let mut rng = Rng::with_seed(seed);
        let local = pick(
            &mut rng,
            &[[4, 1], [7, 1], [16, 1], [33, 1], [70, 1], [3, 2], [4, 4]],
        );
        let global = [local[0] * rng.usize(1..4), local[1] * rng.usize(1..3)];
        let mut generator = Generator {
            fields: [(); 3].map(|()| Type::any(&mut rng)),
            rng,
            prefix: format!("k{seed}"),
            names: 0,
            text: String::new(),
            indent: 0,
            places: Vec::new(),
            records: Vec::new(),
            functions: Vec::new(),
            procedure: None,
        };
        generator.declarations();
        generator.kernel(local[0] * local[1]);
        Kernel {
            name: generator.prefix,
            source: generator.text,
            global,
            local,
        }
    }

    pub fn output_len(&self) -> usize {
        ATOMICS.len() + self.global[0] * self.global[1] * OUTPUTS_PER_ITEM
    }
}

/// Something in scope that holds a value: a variable, a field, an array or `(*pointer)`.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub dimensions: Vec<usize>,
    pub writable: bool,
}

impl Place {
    pub fn new(text: impl Into<String>, ty: Type) -> Place {
        Place {
            text: text.into(),
            ty,
            dimensions: Vec::new(),
            writable: true,
        }
    }

    pub fn array(self, dimensions: Vec<usize>) -> Place {
        Place { dimensions, ..self }
    }

    pub fn read_only(self) -> Place {
        Place {
            writable: false,
            ..self
        }
    }

    pub fn is_plain_scalar(&self) -> bool {
        self.ty.width == 1 && self.dimensions.is_empty() && self.text != "id"
    }
}

/// A helper with no side effect.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: [Type; 2],
    pub result: Type,
}

/// Every function has `id`, `input`, `hash` and at least one struct in scope.
pub struct Generator {
    pub rng: Rng,
    /// Starts each name of file scope, so that many kernels can share a program.
    prefix: String,
    names: u32,
    text: String,
    pub indent: usize,
    /// The types in the kernel's struct: `first`, `cells[3]` and `inner.last`.
    pub fields: [Type; 3],
    pub places: Vec<Place>,
    pub records: Vec<String>,
    pub functions: Vec<Function>,
    /// A helper that writes through pointers and returns a struct.
    pub procedure: Option<String>,
}

impl Generator {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.indent), line.as_ref());
    }

    pub fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}", self.names)
    }

    pub fn record_type(&self) -> String {
        format!("{}_record", self.prefix)
    }

    /// `member` is what stands before a field's name.
    pub fn add_record(&mut self, record: String, member: &str) {
        let [first, cells, last] = self.fields;
        self.records.push(record);
        self.places.extend([
            Place::new(format!("{member}first"), first),
            Place::new(format!("{member}cells"), cells).array(vec![3]),
            Place::new(format!("{member}inner.last"), last),
        ]);
    }

    fn declarations(&mut self) {
        let ([first, cells, last], record) = (self.fields, self.record_type());
        let fields = format!("{first} first; {cells} cells[3]; struct {{ {last} last; }} inner;");
        self.line(format!("typedef struct {{ {fields} }} {record};"));

        let (table, ty) = (
            format!("{}_table", self.prefix),
            Type::scalar(&mut self.rng),
        );
        let values = [(); 5].map(|()| self.literal(ty)).join(", ");
        self.line(format!("constant {ty} {table}[] = {{{values}}};"));
        self.places = vec![
            Place::new("id", UINT).read_only(),
            Place::new("hash", UINT),
            Place::new("input", UINT).array(vec![INPUT_LEN]).read_only(),
            Place::new(table, ty).array(vec![5]).read_only(),
        ];
        if self.rng.bool() {
            self.define_procedure();
        }
        for _ in 0..self.rng.u8(..3) {
            self.define_function();
        }
    }

    fn define_procedure(&mut self) {
        let (name, record) = (format!("{}_change", self.prefix), self.record_type());
        let head =
            format!("{record} {name}(uint id, global const uint *input, {record} *r, uint *sum)");
        self.block(&head, |this| {
            this.line(format!("uint hash = *sum + sizeof({record});"));
            this.add_record("(*r)".to_owned(), "r->");
            this.body(Context::default());
            this.line("*sum ^= hash >> 1;");
            this.record_variable();
            let result = pick(&mut this.rng, &this.records);
            this.line(format!("return {result};"));
        });
        self.procedure = Some(name);
    }

    fn define_function(&mut self) {
        let name = self.name(&format!("{}_f", self.prefix));
        let [a, b, result] = [(); 3].map(|()| Type::any(&mut self.rng));
        let parameters = format!("{a} a, {b} b, {} r", self.record_type());
        let head = format!("{result} {name}(uint id, global const uint *input, {parameters})");
        self.block(&head, |this| {
            this.line("uint hash = id * 0x9e3779b9;");
            this.places.extend([Place::new("a", a), Place::new("b", b)]);
            this.add_record("r".to_owned(), "r.");
            this.body(Context {
                depth: 1,
                in_loop: false,
                returns: Some(result),
            });
            let value = this.expression(result, 1);
            this.line(format!(
                "return {value} ^ ({result})(({})hash);",
                result.element()
            ));
        });
        self.functions.push(Function {
            name,
            parameters: [a, b],
            result,
        });
    }

    fn kernel(&mut self, group: usize) {
        let head = format!(
            "kernel void {}(global const uint *input, global uint *output)",
            self.prefix
        );
        self.block(&head, |this| {
            let tile = Type::any(&mut this.rng);
            this.line(format!("local {tile} tile[{group}];"));
            this.line("local uint tally;");
            this.line("const uint id = get_global_id(1) * get_global_size(0) + get_global_id(0);");
            this.line("const uint lane = get_local_id(1) * get_local_size(0) + get_local_id(0);");
            this.line(format!(
                "global uint *own = output + {} + id * {OUTPUTS_PER_ITEM};",
                ATOMICS.len()
            ));
            this.line(format!(
                "uint hash = input[id % {INPUT_LEN}] + get_group_id(0);"
            ));
            // Calls need a struct to pass.
            let functions = std::mem::take(&mut this.functions);
            this.record_variable();
            this.functions = functions;
            this.variable();
            for _ in 0..2 {
                this.statements(
                    2,
                    Context {
                        depth: 2,
                        ..Context::default()
                    },
                );
                match this.rng.u8(..6) {
                    0 => this.exchange(tile, group),
                    1 => this.reduce(tile, group),
                    2 => this.local_atomic(),
                    3 => this.global_atomic(),
                    _ => this.variable(),
                }
            }
            this.line("own[0] = hash;");
            this.hash_variables();
            this.line("own[1] = hash;");
        });
    }

    fn exchange(&mut self, tile: Type, group: usize) {
        let (name, value) = (self.name("got"), self.expression(tile, 1));
        self.line(format!("tile[lane] = {value};"));
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
        let from = self.below(group);
        self.line(format!("{tile} {name} = tile[{from}];"));
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
        self.places.push(Place::new(name, tile));
    }

    fn reduce(&mut self, tile: Type, group: usize) {
        let (name, value) = (self.name("total"), self.expression(tile, 1));
        let join = pick(&mut self.rng, &["min", "max", "hadd", "add_sat"]);
        self.line(format!("tile[lane] = {value};"));
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
        let start = group.next_power_of_two() / 2;
        self.block(
            &format!("for (uint gap = {start}; gap > 0; gap /= 2)"),
            |this| {
                this.line(format!("if (lane < gap && lane + gap < {group})"));
                this.line(format!(
                    "    tile[lane] = {join}(tile[lane], tile[lane + gap]);"
                ));
                this.line("barrier(CLK_LOCAL_MEM_FENCE);");
            },
        );
        self.line(format!("{tile} {name} = tile[0];"));
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
        self.places.push(Place::new(name, tile));
    }

    fn local_atomic(&mut self) {
        let (test, value) = (self.condition(), self.expression(UINT, 1));
        let op = pick(&mut self.rng, &ATOMICS);
        self.line("if (lane == 0) tally = hash;");
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
        self.line(format!("if ({test}) atomic_{op}(&tally, {value});"));
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
        self.line("hash += tally;");
        self.line("barrier(CLK_LOCAL_MEM_FENCE);");
    }

    fn global_atomic(&mut self) {
        let (test, value) = (self.condition(), self.expression(UINT, 1));
        // From zero, `min` and `and` would get nowhere.
        let cell = self.rng.usize(..ATOMICS.len() - 2);
        self.line(format!(
            "if ({test}) atomic_{}(output + {cell}, {value});",
            ATOMICS[cell]
        ));
        self.line("hash += atomic_xchg(own, hash);");
        self.line("hash ^= atomic_cmpxchg(own, hash & ~(id & 1), id);");
        self.line("hash += atomic_inc(own);");
    }

    /// Makes the output depend on every component of what is still in scope.
    fn hash_variables(&mut self) {
        for place in self.places.clone() {
            if place.text == "hash" {
                continue;
            }
            let (value, width) = (self.element_of(&place), place.ty.width);
            let component = |index| match width {
                1 => "(ulong)value".to_owned(),
                _ => format!("(ulong)value.s{index:x} * {}", 2 * index + 1),
            };
            let sum = Vec::from_iter((0..width).map(component)).join(" + ");
            let declared = format!("{} value = {value}; ulong sum = {sum};", place.ty);
            self.line(format!(
                "{{ {declared} hash = hash * 31 + (sum ^ sum >> 31); }}"
            ));
        }
    }
}
