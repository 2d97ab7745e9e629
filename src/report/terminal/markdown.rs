//! Markdown prose: paragraphs, headings, lists and blocks of code.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::Terminal;
use super::text::one_line;

impl Terminal {
    /// Code spans keep their backticks. A file name after a fence's language is shown above it.
    pub fn markdown(self, markdown: &str) -> String {
        let mut prose = Prose {
            terminal: self,
            out: String::new(),
            text: String::new(),
            lead: String::new(),
            lists: Vec::new(),
        };
        for event in Parser::new(markdown) {
            prose.take(event);
        }
        prose.out
    }
}

struct Prose {
    terminal: Terminal,
    out: String,
    /// Of the block that is being read.
    text: String,
    /// What its first line starts with.
    lead: String,
    /// For each open list, the number of its next item if it has numbers.
    lists: Vec<Option<u64>>,
}

impl Prose {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text += &text,
            Event::Code(code) => self.text += &format!("`{code}`"),
            Event::SoftBreak => self.text.push(' '),
            Event::HardBreak => self.text.push('\n'),
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock => self.start_block(),
            Tag::List(first) => {
                self.start_block();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let number = number.map(|number| std::mem::replace(number, *number + 1));
                let bullet = number.map_or("-".to_owned(), |number| format!("{number}."));
                self.lead = format!("{}{bullet} ", "  ".repeat(self.lists.len()));
            }
            Tag::CodeBlock(kind) => {
                self.start_block();
                if let CodeBlockKind::Fenced(info) = kind
                    && let Some((_, file)) = info.split_once(' ')
                {
                    self.out += &self.terminal.hanging("  ", &format!("{file}:"));
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock => self.wrap_text(),
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Heading(_) => {
                let heading = one_line(&std::mem::take(&mut self.text));
                self.out += &(self.terminal.bold(&heading) + "\n");
            }
            TagEnd::CodeBlock => {
                for line in std::mem::take(&mut self.text).lines() {
                    self.out += format!("    {}", one_line(line)).trim_end();
                    self.out.push('\n');
                }
            }
            _ => {}
        }
    }

    fn start_block(&mut self) {
        self.wrap_text();
        if !self.out.is_empty() && self.lists.is_empty() {
            self.out.push('\n');
        }
    }

    fn wrap_text(&mut self) {
        if !self.text.is_empty() {
            let lead = std::mem::take(&mut self.lead);
            let text = std::mem::take(&mut self.text);
            self.out += &self.terminal.hanging(&lead, text.trim_end());
        }
    }
}
