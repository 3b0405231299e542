//! The order in which joints go from local to model space.

/// A joint and its parent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub joint: u16,
    pub parent: u16,
}

/// A joint tree, sorted by depth: neighbours in this order seldom depend on each other, so the processor overlaps
/// their multiplications.
#[derive(Debug)]
pub(crate) struct Hierarchy {
    parents: Vec<Option<usize>>,
    pub(super) tops: Vec<u16>,
    pub(super) links: Vec<Link>,
}

impl Hierarchy {
    /// Takes at most 65,535 joints, whose parents are in range. The error is a joint in or under a cycle.
    pub fn new(parents: Vec<Option<usize>>) -> Result<Self, usize> {
        let mut children = vec![Vec::new(); parents.len()];
        let mut order = Vec::with_capacity(parents.len());
        for (joint, parent) in parents.iter().enumerate() {
            parent.map_or(&mut order, |parent| &mut children[parent]).push(joint);
        }
        let tops: Vec<u16> = order.iter().map(|&joint| joint as u16).collect();
        let mut links = Vec::with_capacity(parents.len());
        let mut next = 0;
        while let Some(&parent) = order.get(next) {
            links.extend(children[parent].iter().map(|&joint| Link { joint: joint as u16, parent: parent as u16 }));
            order.append(&mut children[parent]);
            next += 1;
        }
        match children.iter().flatten().next() {
            Some(&unreached) => Err(unreached),
            None => Ok(Self { parents, tops, links }),
        }
    }

    /// The same order, with only the `wanted` joints.
    pub fn only(&self, wanted: &[bool]) -> Self {
        let tops = self.tops.iter().copied().filter(|&top| wanted[usize::from(top)]).collect();
        let links = self.links.iter().copied().filter(|link| wanted[usize::from(link.joint)]).collect();
        Self { parents: self.parents.clone(), tops, links }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents[joint]
    }

    /// The joint, then its parent, and so on to the top.
    pub fn upward(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.parents[joint])
    }

    /// Every joint with its parent, each after that parent.
    pub fn parents_first(&self) -> impl DoubleEndedIterator<Item = (usize, Option<usize>)> {
        let tops = self.tops.iter().map(|&joint| (joint.into(), None));
        tops.chain(self.links.iter().map(|link| (link.joint.into(), Some(link.parent.into()))))
    }
}
