//! The few shapes that every slide is made of. Each medium draws each shape once.

use super::Listing;
use crate::report::Wording;

#[derive(Clone, Debug)]
pub enum Block {
    /// An author's Markdown.
    Prose(String),
    /// A sentence of ours, which may hold the user's names. Only `backticks` are markup.
    Text(String),
    Listing(Listing),
    Grid(Grid),
    Table(Table),
    Bars(Bars),
    /// Terms that are all equal, such as an index being worked out.
    Equation(Vec<String>),
    Finding(Box<Wording>),
    /// What became of a run, in a word or two and then in a sentence.
    Badge {
        mark: Mark,
        label: String,
        detail: String,
    },
    /// Shell commands to type.
    Command(Vec<String>),
    /// The next grid goes below those before it, not beside them.
    Break,
    /// What a program printed.
    Printed(String),
}

/// What sets a cell apart. Each has a sign of its own, so that none depends on colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Plain,
    Good,
    Fault,
    /// The subject of the picture.
    Focus,
    /// A second subject.
    Other,
    /// Something that the code counts on, and that is not there.
    Absent,
    /// Stands for cells that are left out.
    Gap,
}

impl Mark {
    pub fn sign(self) -> &'static str {
        match self {
            Mark::Plain | Mark::Gap => "",
            Mark::Good => "✓",
            Mark::Fault => "✗",
            Mark::Focus => "●",
            Mark::Other => "◆",
            Mark::Absent => "∅",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub text: String,
    pub mark: Mark,
    /// Small print under the cell, such as its index.
    pub label: String,
    /// Each is drawn above the cell, with an arrow into it.
    pub writers: Vec<String>,
    /// Each is drawn below the cell, with an arrow out of it.
    pub readers: Vec<String>,
}

impl Cell {
    pub fn new(text: impl ToString) -> Cell {
        Cell {
            text: text.to_string(),
            ..Cell::default()
        }
    }

    pub fn marked(self, mark: Mark) -> Cell {
        Cell { mark, ..self }
    }

    pub fn labelled(self, label: impl ToString) -> Cell {
        let label = label.to_string();
        Cell { label, ..self }
    }
}

/// Boxes in rows: a matrix, a strip of memory, the lanes of a group.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub caption: String,
    pub rows: Vec<Row>,
    pub legend: Vec<(Mark, String)>,
    /// What was left out, or how to read the picture.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub label: String,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn new(label: impl Into<String>, cells: Vec<Cell>) -> Row {
        let label = label.into();
        Row { label, cells }
    }

    /// Stands for rows that are left out.
    pub fn gap() -> Row {
        Row::new("⋮", Vec::new())
    }
}

impl Grid {
    /// Lays `cells` out `columns` to a row.
    pub fn wrapped(caption: impl Into<String>, cells: &[Cell], columns: usize) -> Grid {
        let row = |cells: &[Cell]| Row::new("", cells.to_vec());
        Grid {
            caption: caption.into(),
            rows: cells.chunks(columns.max(1)).map(row).collect(),
            ..Grid::default()
        }
    }

    /// Explains those of `meanings` that some cell bears.
    pub fn with_legend(mut self, meanings: impl IntoIterator<Item = (Mark, String)>) -> Grid {
        let used = |mark| self.cells().any(|cell| cell.mark == mark);
        let legend = meanings.into_iter().filter(|(mark, _)| used(*mark));
        self.legend = legend.collect();
        self
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.rows.iter().flat_map(|row| &row.cells)
    }
}

/// Phrases in columns. Empty cells are allowed.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub caption: String,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Each column is an actor and time runs down the rows.
    pub timeline: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Bars {
    pub caption: String,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    pub value: f64,
    /// The value in words.
    pub text: String,
    pub mark: Mark,
}

impl Bars {
    /// A bar's length, from 0 to 1.
    pub fn share(&self, bar: &Bar) -> f64 {
        let longest = self.bars.iter().map(|bar| bar.value).fold(0.0, f64::max);
        if longest > 0.0 {
            bar.value / longest
        } else {
            0.0
        }
    }
}
