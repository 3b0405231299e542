//! A character's program together with the state that runs it.

use std::sync::Arc;

use crate::base::share;
use crate::node::{Instance, Tables, Tree};
use crate::program::Program;

/// The state borrows memory from the program's pools, and gives it back when this is dropped.
pub(crate) struct Logic {
    pub program: Arc<Program>,
    pub instance: Instance,
}

impl Logic {
    #[inline(always)]
    pub fn tables(&self) -> &Tables {
        &self.program.tables
    }

    #[inline(always)]
    pub fn tree(&self) -> Tree<'_> {
        self.instance.tree(self.tables())
    }

    /// A copy of `instance`, with the pools stocked for one more character.
    pub fn new(program: &Arc<Program>, instance: &Instance) -> Self {
        let pools = &program.tables.pools;
        if instance.sets_aside {
            // One reference is the definition's own, and stands for the copy that is about to be made.
            pools.stock_for(Arc::strong_count(program));
        }
        Self { program: program.clone(), instance: instance.duplicate(pools) }
    }
}

impl Clone for Logic {
    fn clone(&self) -> Self {
        Self::new(&self.program, &self.instance)
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if Arc::ptr_eq(&self.tables().pools, &source.tables().pools) {
            share(&mut self.program, &source.program);
            self.instance.copy_from(&source.instance, &source.tables().pools);
        } else {
            *self = source.clone();
        }
    }
}

impl Drop for Logic {
    fn drop(&mut self) {
        self.instance.release(&self.program.tables.pools);
    }
}
