//! A job's constant part, and the list that each character keeps beside it.

use std::sync::Arc;

use crate::base::share;

/// A shared job and its own list. Copying one over another, as a snapshot does, allocates nothing.
pub(super) struct Keeping<J, T> {
    pub job: Arc<J>,
    pub list: Vec<T>,
}

impl<J, T: Clone + Default> Keeping<J, T> {
    pub fn new(job: J, length: usize) -> Self {
        Self { job: Arc::new(job), list: vec![T::default(); length] }
    }
}

impl<J, T: Clone> Clone for Keeping<J, T> {
    fn clone(&self) -> Self {
        Self { job: self.job.clone(), list: self.list.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        share(&mut self.job, &source.job);
        self.list.clone_from(&source.list);
    }
}
