//! Handles, and the reference-counted objects behind them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::api::{Context, Event, Kernel, Memory, Program, Queue, dispatch};
use crate::finding::ClError;
use crate::runtime::{Refusal, require};

/// The address of a word that points to the dispatch table, as the ICD loader needs. A handle is
/// only ever looked up, never followed, so any value is safe to check.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Handle = Handle(0);
}

/// A type of object.
pub trait Kind: Sized {
    const INVALID: ClError;
    /// The rules that a handle breaks which is null, released, unknown, or of another context.
    const RULES: [&str; 4];

    fn wrap(self) -> Object;
    fn within(object: &Object) -> Option<&Self>;
    fn within_mut(object: &mut Object) -> Option<&mut Self>;
}

macro_rules! kinds {
    ($($kind:ident $name:literal $invalid:ident,)*) => {
        pub enum Object {
            $($kind($kind),)*
        }

        $(impl Kind for $kind {
            const INVALID: ClError = ClError::$invalid;
            const RULES: [&str; 4] = [
                concat!("the `", $name, "` must not be NULL, which a failed call gives"),
                concat!("a `", $name, "` cannot be used after its last release"),
                concat!("the handle must be a `", $name, "` that OpenCL returned"),
                concat!("the `", $name, "` must belong to the same context as the other objects"),
            ];

            fn wrap(self) -> Object {
                Object::$kind(self)
            }

            fn within(object: &Object) -> Option<&Self> {
                if let Object::$kind(it) = object { Some(it) } else { None }
            }

            fn within_mut(object: &mut Object) -> Option<&mut Self> {
                if let Object::$kind(it) = object { Some(it) } else { None }
            }
        })*
    };
}

kinds! {
    Context "cl_context" InvalidContext,
    Queue "cl_command_queue" InvalidCommandQueue,
    Memory "cl_mem" InvalidMemObject,
    Program "cl_program" InvalidProgram,
    Kernel "cl_kernel" InvalidKernel,
    Event "cl_event" InvalidEvent,
}

struct Entry {
    object: Object,
    /// What it was made from, and keeps alive; null for a context.
    owner: Handle,
    /// The host program's.
    references: u32,
    /// By the objects that it owns, and by callbacks that are yet to be called.
    holds: u32,
}

#[derive(Default)]
pub struct Objects {
    entries: FxHashMap<Handle, Entry>,
    /// The words that handles point to are never freed or used again: the loader follows a handle
    /// before the platform can see that it was released.
    blocks: Vec<Range<usize>>,
    unused: Range<usize>,
    /// Objects that nothing refers to any more, owners last.
    pub destroyed: Vec<(Handle, Object)>,
}

impl Objects {
    pub fn add(&mut self, owner: Handle, object: impl Kind) -> Handle {
        const BLOCK: usize = 4096;
        if self.unused.is_empty() {
            let block = vec![dispatch::table(); BLOCK].leak().as_ptr_range();
            self.unused = block.start.expose_provenance()..block.end.addr();
            self.blocks.push(self.unused.clone());
        }
        let handle = Handle(self.unused.start);
        self.unused.start += size_of::<usize>();
        self.hold(owner);
        let entry = Entry {
            object: object.wrap(),
            owner,
            references: 1,
            holds: 0,
        };
        self.entries.insert(handle, entry);
        handle
    }

    pub fn get<T: Kind>(&self, handle: Handle) -> Result<&T, Refusal> {
        let entry = self.entries.get(&handle);
        let object = entry.and_then(|entry| T::within(&entry.object));
        object.ok_or_else(|| self.invalid::<T>(handle))
    }

    pub fn get_mut<T: Kind>(&mut self, handle: Handle) -> Result<&mut T, Refusal> {
        self.get::<T>(handle)?;
        let entry = self.entries.get_mut(&handle);
        let object = entry.and_then(|entry| T::within_mut(&mut entry.object));
        Ok(object.expect("it has just been found"))
    }

    /// An object that has to be of the same context as another.
    pub fn beside<T: Kind>(&self, handle: Handle, other: Handle) -> Result<&T, Refusal> {
        let object = self.get(handle)?;
        let [.., rule] = T::RULES;
        let is_beside = self.context(handle) == self.context(other);
        require(is_beside, ClError::InvalidContext, rule, &[])?;
        Ok(object)
    }

    fn invalid<T: Kind>(&self, handle: Handle) -> Refusal {
        let was_ours = self.blocks.iter().any(|block| block.contains(&handle.0));
        let [null, released, unknown, _] = T::RULES;
        let rule = match handle {
            Handle::NULL => null,
            _ if was_ours && !self.entries.contains_key(&handle) => released,
            _ => unknown,
        };
        Refusal::new(T::INVALID, rule)
    }

    pub fn owner(&self, handle: Handle) -> Handle {
        let entry = self.entries.get(&handle);
        entry.map_or(Handle::NULL, |entry| entry.owner)
    }

    pub fn context(&self, handle: Handle) -> Handle {
        match self.owner(handle) {
            Handle::NULL => handle,
            owner => self.context(owner),
        }
    }

    pub fn references(&self, handle: Handle) -> u32 {
        let entry = self.entries.get(&handle);
        entry.map_or(0, |entry| entry.references)
    }

    /// Some object that was made from it is alive.
    pub fn is_held(&self, handle: Handle) -> bool {
        let entry = self.entries.get(&handle);
        entry.is_some_and(|entry| entry.holds > 0)
    }

    pub fn retain<T: Kind>(&mut self, handle: Handle) -> Result<(), Refusal> {
        self.get::<T>(handle)?;
        self.count(handle, |entry| entry.references += 1);
        Ok(())
    }

    pub fn release<T: Kind>(&mut self, handle: Handle) -> Result<(), Refusal> {
        self.get::<T>(handle)?;
        let rule = "an object is released once for its creation, and once for each retain";
        require(self.references(handle) > 0, T::INVALID, rule, &[])?;
        self.count(handle, |entry| entry.references -= 1);
        Ok(())
    }

    /// Keeps an object alive until [`Objects::let_go`], whatever the host program releases.
    pub fn hold(&mut self, handle: Handle) {
        self.count(handle, |entry| entry.holds += 1);
    }

    pub fn let_go(&mut self, handle: Handle) {
        self.count(handle, |entry| entry.holds -= 1);
    }

    fn count(&mut self, handle: Handle, change: impl FnOnce(&mut Entry)) {
        let Some(entry) = self.entries.get_mut(&handle) else {
            return;
        };
        change(entry);
        if (entry.references, entry.holds) == (0, 0)
            && let Some(entry) = self.entries.remove(&handle)
        {
            self.destroyed.push((handle, entry.object));
            self.let_go(entry.owner);
        }
    }
}
