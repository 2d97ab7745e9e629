//! What names stand for.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Lowering;
use crate::frontend::error::{Error, Result};
use crate::frontend::syntax::ast::Name;
use crate::frontend::types::Qualified;
use crate::frontend::value::Value;
use crate::ir::{Base, Op, Operand, Reg};
use crate::source::Span;

#[derive(Clone)]
pub struct Declared {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone)]
pub enum Symbol {
    Variable(Rc<Variable>),
    /// A constant of an enum.
    Constant(Value),
    Type(Qualified),
    Function,
    /// Its declaration had an error.
    Broken,
}

pub struct Variable {
    pub name: Name,
    pub ty: Qualified,
    pub home: Home,
    /// The value of a read-only variable that was initialised with a constant.
    pub known: OnceCell<Value>,
}

#[derive(Clone)]
pub enum Home {
    Registers(Vec<Reg>),
    Memory(Base),
}

impl Variable {
    /// The register of a component, if it has one.
    pub fn register(&self, lane: Option<u8>) -> Option<Reg> {
        match &self.home {
            Home::Registers(registers) => registers.get(usize::from(lane?)).copied(),
            Home::Memory(_) => None,
        }
    }
}

impl Lowering<'_> {
    pub(super) fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.names.get(name).map(|declared| &declared.symbol)
    }

    /// Gives a name its meaning, whether or not the scope had one for it.
    pub(super) fn bind(&mut self, name: &Name, symbol: Symbol) {
        self.names.insert(
            &name.text,
            Declared {
                symbol,
                span: name.span,
            },
        );
    }

    pub(super) fn bind_variable(&mut self, name: &Name, ty: Qualified, home: Home) -> Rc<Variable> {
        let variable = Rc::new(Variable {
            name: name.clone(),
            ty,
            home,
            known: OnceCell::new(),
        });
        self.bind(name, Symbol::Variable(variable.clone()));
        variable
    }

    /// Refuses a name that the innermost scope has already declared.
    pub(super) fn require_new(&self, name: &Name) -> Result<()> {
        match self.names.get_here(&name.text) {
            None
            | Some(Declared {
                symbol: Symbol::Broken,
                ..
            }) => Ok(()),
            Some(earlier) => Err(declared_twice(name, earlier.span)),
        }
    }

    /// Tells walkthroughs that a variable in registers has changed.
    pub(super) fn mark_assigned(&mut self, variable: &Variable) {
        if let (Home::Registers(registers), Some((ty, _))) =
            (&variable.home, variable.ty.ty.as_numeric())
        {
            let values = registers.iter().copied().map(Operand::Reg).collect();
            self.builder.emit(Op::Assigned {
                name: variable.name.text.to_string(),
                ty,
                values,
            });
        }
    }
}

pub fn declared_twice(name: &Name, earlier: Span) -> Error {
    Error::new(
        name.span,
        format!("`{}` is already declared in this scope", name.text),
    )
    .related(earlier, "first declared here")
}
