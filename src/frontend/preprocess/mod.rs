//! The C preprocessor.
//!
//! Files are read a line at a time. An expanded macro pushes its text on a stack and is disabled
//! until that text has been read, so only the expansion of arguments recurses.

mod condition;
mod definition;
mod directive;
mod expand;
mod include;
mod lexer;
mod predefined;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::syntax::stray;
use super::token::Token;
use super::{Target, Unit};
use crate::finding::{Detail, Diagnostic, Finding, Limit};
use crate::source::{Sources, Span};
use definition::Macro;
use expand::Pending;
use include::{Header, OpenFile};

/// A stated limit.
#[derive(Clone, Copy)]
struct Bound {
    what: &'static str,
    limit: usize,
}

const SOURCE_BYTES: Bound = Bound {
    what: "bytes of source text, with headers",
    limit: 32 << 20,
};
const TOKENS: Bound = Bound {
    what: "tokens read from source text and expanded macros",
    limit: 4_000_000,
};
const INCLUDE_DEPTH: Bound = Bound {
    what: "levels of nested #include",
    limit: 200,
};
const INCLUDES: Bound = Bound {
    what: "searches for a header",
    limit: 100_000,
};
const NESTING: Bound = Bound {
    what: "levels of nesting in macro arguments or in an #if",
    limit: 200,
};
const ERRORS_SHOWN: usize = 20;

/// Gives the tokens of a unit, or none when a finding ended the work early. The unit's file is the
/// first that is added to `sources`.
pub fn run(unit: Unit<'_>, target: &Target, sources: &mut Sources) -> (Vec<Token>, Vec<Finding>) {
    let mut preprocessor = Preprocessor {
        unit,
        sources,
        findings: Vec::new(),
        macros: predefined::macros(unit.options, target),
        files: Vec::new(),
        headers: FxHashMap::default(),
        pending: Vec::new(),
        floor: None,
        in_condition: false,
        pasted: None,
        used: Usage::default(),
    };
    let tokens = preprocessor.all_tokens().unwrap_or_default();
    (tokens, preprocessor.findings)
}

/// Preprocessing cannot go on. The finding that says why has been recorded.
struct Stop;

type Flow<T = ()> = Result<T, Stop>;

/// A mistake in a directive or a macro call, after which preprocessing can go on.
struct Mistake {
    span: Span,
    diagnostic: Box<Diagnostic>,
}

impl Mistake {
    fn new(span: Span, message: impl Into<String>) -> Mistake {
        let diagnostic = Box::new(Diagnostic {
            message: message.into(),
            ..Diagnostic::default()
        });
        Mistake { span, diagnostic }
    }

    fn help(mut self, help: impl Into<String>) -> Mistake {
        self.diagnostic.help = Some(help.into());
        self
    }
}

#[derive(Default)]
struct Usage {
    bytes: usize,
    tokens: usize,
    includes: usize,
    nesting: usize,
    /// The next value of `__COUNTER__`.
    counter: usize,
}

struct Preprocessor<'a> {
    unit: Unit<'a>,
    sources: &'a mut Sources,
    findings: Vec<Finding>,
    macros: FxHashMap<Arc<str>, Rc<Macro>>,
    /// The file being read comes last.
    files: Vec<OpenFile>,
    /// By normalised path.
    headers: FxHashMap<String, Header>,
    /// Tokens to read before the file goes on, the last entry first.
    pending: Vec<Pending>,
    /// While a list is expanded on its own, the entries of `pending` that lie outside it.
    floor: Option<usize>,
    /// `defined` is an operator.
    in_condition: bool,
    /// A curly quote or the like in the directive being read: the likely cause of its mistake.
    pasted: Option<(char, Span)>,
    used: Usage,
}

impl Preprocessor<'_> {
    fn all_tokens(&mut self) -> Flow<Vec<Token>> {
        self.open_unit()?;
        let mut tokens = Vec::new();
        while let Some(item) = self.next_expanded()? {
            tokens.push(item.token);
        }
        Ok(tokens)
    }

    fn report(&mut self, mistake: Mistake) -> Flow {
        if let Some((character, span)) = self.pasted {
            let error = stray::error(character, span);
            self.findings.extend(error.into_finding(self.sources));
            return Err(Stop);
        }
        let location = self.sources.excerpt(mistake.span);
        let detail = Detail::CompileError(*mistake.diagnostic);
        self.findings.push(Finding::new(detail, Some(location)));
        if self.findings.len() < ERRORS_SHOWN {
            Ok(())
        } else {
            Err(Stop)
        }
    }

    /// Reports a mistake that would make whatever follows it misleading.
    fn give_up<T>(&mut self, mistake: Mistake) -> Flow<T> {
        self.report(mistake)?;
        Err(Stop)
    }

    fn within(&mut self, bound: Bound, used: usize, span: Option<Span>) -> Flow {
        if used <= bound.limit {
            return Ok(());
        }
        let limit = Limit {
            what: bound.what.to_owned(),
            limit: bound.limit as u64,
            needed: None,
        };
        let location = span.map(|span| self.sources.excerpt(span));
        self.findings
            .push(Finding::new(Detail::LimitExceeded(limit), location));
        Err(Stop)
    }

    fn spend_tokens(&mut self, count: usize, span: Span) -> Flow {
        self.used.tokens += count;
        self.within(TOKENS, self.used.tokens, Some(span))
    }
}

/// What a text counts as against [`TOKENS`], so that long tokens cannot multiply for free.
fn weight(bytes: usize) -> usize {
    1 + bytes / 32
}
