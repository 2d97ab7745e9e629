//! A span together with its text, so that it can be shown after the program is gone.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Sources, Span};

/// The first source line of a span, and the part of it that the span covers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Excerpt {
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// The whole line, without its line break.
    pub text: String,
    /// Bytes of `text`, on character boundaries.
    pub highlight: Range<usize>,
    /// The macros that the code came through, innermost first.
    pub macros: Vec<MacroOrigin>,
}

/// A macro, and the line that defines it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MacroOrigin {
    pub name: String,
    pub definition: Excerpt,
}

impl Excerpt {
    /// Counted from 1, in characters.
    pub fn column(&self) -> usize {
        self.text[..self.highlight.start].chars().count() + 1
    }

    pub fn highlighted(&self) -> &str {
        &self.text[self.highlight.clone()]
    }
}

impl Sources {
    pub fn excerpt(&self, span: Span) -> Excerpt {
        const MACROS_SHOWN: usize = 4;
        let expansion = |id: super::ExpansionId| &self.expansions[id.0 as usize];
        let macros = std::iter::successors(span.expansion.map(expansion), |inner| {
            inner.parent.map(expansion)
        });
        let origins = macros.take(MACROS_SHOWN).map(|used| MacroOrigin {
            name: used.name.clone(),
            definition: self.line_excerpt(used.definition),
        });
        Excerpt {
            macros: origins.collect(),
            ..self.line_excerpt(span)
        }
    }

    fn line_excerpt(&self, span: Span) -> Excerpt {
        let file = self.file(span.file);
        let line = file.line_of(span.start);
        let line_start = file.line_starts[line as usize - 1] as usize;
        let text = file.text[line_start..].lines().next().unwrap_or_default();
        let within = |offset: u32| {
            let offset = (offset as usize).saturating_sub(line_start).min(text.len());
            (0..=offset)
                .rfind(|&at| text.is_char_boundary(at))
                .unwrap_or(0)
        };
        Excerpt {
            file: file.name.clone(),
            line,
            text: text.to_owned(),
            highlight: within(span.start)..within(span.end.max(span.start)),
            macros: Vec::new(),
        }
    }
}
