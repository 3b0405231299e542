//! Unique names for things that files leave unnamed or name twice.

use std::collections::HashMap;

/// Names in their owner's order, and the way back from a name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    list: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Names {
    /// Of several with one name, the first in `priority` keeps it, and the others become `name#2`, `name#3`.
    /// `priority` lists every index once.
    pub fn new(mut list: Vec<String>, priority: impl IntoIterator<Item = usize>) -> Self {
        let mut indices = HashMap::with_capacity(list.len());
        let mut repeated = Vec::new();
        for index in priority {
            if *indices.entry(list[index].clone()).or_insert(index) != index {
                repeated.push(index);
            }
        }
        let mut counts = HashMap::new();
        for index in repeated {
            let count = counts.entry(list[index].clone()).or_insert(1);
            let base = list[index].clone();
            while indices.contains_key(&list[index]) {
                *count += 1;
                list[index] = format!("{base}#{count}");
            }
            indices.insert(list[index].clone(), index);
        }
        Self { list, indices }
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn name(&self, index: usize) -> &str {
        &self.list[index]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.list.iter().map(String::as_str)
    }
}
