//! Names in nested scopes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Scopes<T> {
    /// The meanings of each name with the depth of their scope, innermost last.
    meanings: FxHashMap<Arc<str>, SmallVec<[(usize, T); 1]>>,
    /// The names that each open block declares. File scope is not among them.
    blocks: Vec<Vec<Arc<str>>>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Scopes {
            meanings: FxHashMap::default(),
            blocks: Vec::new(),
        }
    }
}

impl<T> Scopes<T> {
    pub fn open(&mut self) {
        self.blocks.push(Vec::new());
    }

    pub fn close(&mut self) {
        for name in self.blocks.pop().unwrap_or_default() {
            self.meanings.get_mut(&name).and_then(SmallVec::pop);
        }
    }

    /// 0 at file scope.
    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn insert(&mut self, name: &Arc<str>, meaning: T) {
        let depth = self.depth();
        self.meanings
            .entry(name.clone())
            .or_default()
            .push((depth, meaning));
        if let Some(block) = self.blocks.last_mut() {
            block.push(name.clone());
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        Some(&self.meanings.get(name)?.last()?.1)
    }

    /// What the innermost scope itself declares.
    pub fn get_here(&self, name: &str) -> Option<&T> {
        let (depth, meaning) = self.meanings.get(name)?.last()?;
        (*depth == self.depth()).then_some(meaning)
    }

    pub fn visible(&self) -> impl Iterator<Item = (&str, &T)> {
        self.meanings
            .iter()
            .filter_map(|(name, meanings)| Some((&**name, &meanings.last()?.1)))
    }
}
