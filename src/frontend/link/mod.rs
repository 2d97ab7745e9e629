//! Joins the units of a program: finds each call's definition, refuses recursion, and inlines.

mod inline;

use rustc_hash::FxHashMap;

use super::draft::{CallSite, FunctionId, Step};
use super::error::{Error, Errors, Result};
use super::limits;
use super::module::{Definition, Function, Module, Signature};
use super::types::Type;
use crate::ir::Kernel;
use crate::source::Span;

/// Every kernel of the program, with its calls inlined.
pub fn kernels(module: &Module) -> std::result::Result<Vec<Kernel>, Errors> {
    let mut linker = Linker::new(module, true);
    for entry in module.statics.iter().filter(|entry| !entry.is_defined) {
        if let Some(span) = entry.first_use {
            linker.errors.push(never_defined(
                &entry.variable.name,
                span,
                entry.variable.span,
            ));
        }
    }
    let mut total = 0u64;
    let mut roots = Vec::new();
    for (id, function) in defined(module) {
        let Some(kernel) = &function.kernel else {
            continue;
        };
        let linked = linker.weight(id).and_then(|weight| {
            total = total.saturating_add(weight.instructions);
            limits::INSTRUCTIONS.check_count(total as usize, kernel.span)
        });
        match linked {
            Ok(()) => roots.push((id, kernel)),
            Err(error) => linker.errors.push(error),
        }
    }
    std::mem::take(&mut linker.errors).into_result()?;
    let kernels: Vec<_> = roots
        .into_iter()
        .map(|(id, kernel)| inline::kernel(&linker, id, kernel))
        .collect();
    for kernel in &kernels {
        if let Err(error) = limits::OBJECTS.check(kernel.objects.len() as u64, kernel.span) {
            linker.errors.push(error);
        }
    }
    linker.errors.into_result().map(|()| kernels)
}

/// Looks for recursion in a program of which some units are still to come.
pub fn check_calls(module: &Module) -> std::result::Result<(), Errors> {
    let mut linker = Linker::new(module, false);
    for (id, _) in defined(module).filter(|(_, function)| function.kernel.is_some()) {
        if let Err(error) = linker.weight(id) {
            linker.errors.push(error);
        }
    }
    linker.errors.into_result()
}

fn defined(module: &Module) -> impl Iterator<Item = (FunctionId, &Function)> {
    let functions = (0..).map(FunctionId).zip(&module.functions);
    functions.filter(|(_, function)| function.definition.is_some())
}

/// What a function amounts to once its calls are inlined.
#[derive(Clone, Copy, Default)]
struct Weight {
    instructions: u64,
    call_depth: usize,
}

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    Done(Weight),
    Failed,
}

struct Linker<'a> {
    module: &'a Module,
    /// Every unit is present.
    is_whole: bool,
    /// The definitions that any unit can call. Overloads share a name.
    exported: FxHashMap<&'a str, Vec<FunctionId>>,
    visits: Vec<Visit>,
    open_calls: usize,
    errors: Errors,
}

impl<'a> Linker<'a> {
    fn new(module: &'a Module, is_whole: bool) -> Linker<'a> {
        let mut errors = Errors::default();
        let mut exported = FxHashMap::<_, Vec<_>>::default();
        for (id, function) in defined(module).filter(|(_, function)| !function.is_static) {
            let namesakes = exported.entry(&*function.name.text).or_default();
            let clashes = |other: &&Function| {
                let is_kernel = function.kernel.is_some();
                is_kernel
                    || (!function.is_inline
                        && !other.is_inline
                        && agree(&function.signature, &other.signature))
            };
            if let Some(other) = namesakes
                .iter()
                .map(|&id| module.function(id))
                .find(clashes)
            {
                let error = Error::new(
                    function.name.span,
                    format!("`{}` is defined twice in the program", function.name.text),
                );
                errors.push(error.related(other.name.span, "first defined here"));
            }
            namesakes.push(id);
        }
        let visits = vec![Visit::Unseen; module.functions.len()];
        Linker {
            module,
            is_whole,
            exported,
            visits,
            open_calls: 0,
            errors,
        }
    }

    /// The function that holds the code of a declared one.
    fn resolve(&self, id: FunctionId) -> Option<(FunctionId, &'a Definition)> {
        let declared = self.module.function(id);
        let with_code = |id| Some((id, self.module.function(id).definition.as_ref()?));
        with_code(id).or_else(|| {
            let namesakes = self
                .exported
                .get(&*declared.name.text)
                .filter(|_| !declared.is_static)?;
            let fits = |id: &&FunctionId| {
                agree(&self.module.function(**id).signature, &declared.signature)
            };
            with_code(*namesakes.iter().find(fits)?)
        })
    }

    fn weight(&mut self, id: FunctionId) -> Result<Weight> {
        match self.visits[id.0] {
            Visit::Done(weight) => return Ok(weight),
            Visit::Failed => return Err(Error::SILENT),
            Visit::Unseen | Visit::Open => self.visits[id.0] = Visit::Open,
        }
        let weight = self.weigh_body(id);
        self.visits[id.0] = weight
            .as_ref()
            .map_or(Visit::Failed, |&weight| Visit::Done(weight));
        weight
    }

    fn weigh_body(&mut self, id: FunctionId) -> Result<Weight> {
        let (_, Definition { body, .. }) = self.resolve(id).ok_or(Error::SILENT)?;
        let mut weight = Weight {
            instructions: body.weight() as u64,
            call_depth: 0,
        };
        for step in body.steps() {
            if let Step::Call(call) = step {
                let callee = self.weigh_call(call)?;
                weight.instructions = weight.instructions.saturating_add(callee.instructions);
                weight.call_depth = weight.call_depth.max(callee.call_depth + 1);
                limits::CALL_DEPTH.check_count(weight.call_depth, call.span)?;
            }
        }
        Ok(weight)
    }

    fn weigh_call(&mut self, call: &CallSite) -> Result<Weight> {
        let name = &self.module.function(call.callee).name;
        let Some((callee, _)) = self.resolve(call.callee) else {
            if self.is_whole {
                self.errors
                    .push(never_defined(&name.text, call.span, name.span));
            }
            return Ok(Weight::default());
        };
        if matches!(self.visits[callee.0], Visit::Open) {
            let error = Error::new(
                call.span,
                format!(
                    "`{}` calls itself, and OpenCL C has no recursion",
                    name.text
                ),
            );
            return Err(error
                .label(format!("`{}` is already running here", name.text))
                .help("use a loop, with an array as its stack if need be"));
        }
        limits::CALL_DEPTH.check_count(self.open_calls, call.span)?;
        self.open_calls += 1;
        let weight = self.weight(callee);
        self.open_calls -= 1;
        weight
    }
}

fn never_defined(name: &str, used: Span, declared: Span) -> Error {
    Error::new(
        used,
        format!("`{name}` is declared, but never defined with that type"),
    )
    .related(declared, "declared here")
}

/// Whether two units mean the same signature. Each has its own copy of every struct.
fn agree(first: &Signature, second: &Signature) -> bool {
    let same = |a: &Type, b: &Type| match (a.pointee(), b.pointee()) {
        (Some(a), Some(b)) => a.space() == b.space() && a.ty.to_string() == b.ty.to_string(),
        _ => {
            a.to_string() == b.to_string() && a.size() == b.size() && a.registers() == b.registers()
        }
    };
    same(&first.result, &second.result)
        && first.parameters.len() == second.parameters.len()
        && first
            .parameters
            .iter()
            .zip(&second.parameters)
            .all(|(a, b)| same(a, b))
}
