//! Characters that show another's pose in place of their own.

use std::collections::BTreeSet;

use slotmap::SecondaryMap;

use super::graph::{CharacterId, CharacterKey, Graph};
use crate::base::error::{Error, Result};
use crate::character::{Character, PoseRate};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Followers {
    /// For each follower, its leader and the pose rate that it had.
    leaders: SecondaryMap<CharacterKey, (CharacterKey, PoseRate)>,
    /// Each leader with each of its followers, so that a leader's followers are found without a search.
    pairs: BTreeSet<(CharacterKey, CharacterKey)>,
}

impl Followers {
    fn first_of(&self, leader: CharacterKey) -> Option<CharacterKey> {
        let least = CharacterKey::from(slotmap::KeyData::from_ffi(0));
        self.pairs.range((leader, least)..).next().filter(|pair| pair.0 == leader).map(|pair| pair.1)
    }

    /// The character, then its leader, and so on.
    fn upward(&self, key: CharacterKey) -> impl Iterator<Item = CharacterKey> {
        std::iter::successors(Some(key), |&key| Some(self.leaders.get(key)?.0))
    }
}

impl Graph {
    /// Has a character show another's pose, through [`shown`](Self::shown), and never be posed itself. Its own states,
    /// events and root motion go on. With no leader, it goes back to its own rate, as it does if a reload leaves the two
    /// on different rigs.
    ///
    /// # Errors
    /// If either is not here, their rigs differ, or the leader follows this one, even through others.
    pub fn set_leader(&mut self, follower: CharacterId, leader: Option<CharacterId>) -> Result<()> {
        let find = |id| self.key(id).ok_or_else(|| Error::handle("the character is not in this graph"));
        let (follower, leader) = (find(follower)?, leader.map(find).transpose()?);
        if let Some(leader) = leader {
            let may_lead = self.followers.first_of(follower).is_some();
            if !self.can_show(leader, follower) {
                return Err(Error::invalid("the leader has another rig"));
            } else if leader == follower || (may_lead && self.followers.upward(leader).any(|key| key == follower)) {
                return Err(Error::invalid("the character would follow itself"));
            }
        }
        self.stop_following(follower);
        leader.into_iter().for_each(|leader| self.follow(follower, leader));
        Ok(())
    }

    fn follow(&mut self, follower: CharacterKey, leader: CharacterKey) {
        self.followers.leaders.insert(follower, (leader, self.at(follower).pose_rate()));
        self.followers.pairs.insert((leader, follower));
        self.at_mut(follower).set_pose_rate(PoseRate::Never).expect("never is a rate");
    }

    /// The place of the leader of the character at this place.
    pub(super) fn leader_of(&self, place: usize) -> Option<usize> {
        self.followers.leaders.get(self.ids[place].key).map(|&(leader, _)| self.places[leader] as usize)
    }

    /// Has just these characters follow, each given by its place with its leader's. They make no ring. Returns the places
    /// of those whose leaders have other rigs.
    pub(super) fn set_all_leaders(&mut self, pairs: &[(usize, usize)]) -> Vec<usize> {
        while let Some(&(_, follower)) = self.followers.pairs.first() {
            self.stop_following(follower);
        }
        let mut unlike = Vec::new();
        for &(place, leader) in pairs {
            match [place, leader].map(|place| self.ids[place].key) {
                [follower, leader] if self.can_show(leader, follower) => self.follow(follower, leader),
                _ => unlike.push(place),
            }
        }
        unlike
    }

    /// The character whose pose this one shows: its leader's leader, or itself. None if it is not here.
    pub fn shown(&self, id: CharacterId) -> Option<&Character> {
        let own = self.key(id)?;
        self.followers.upward(own).take_while(|&leader| self.can_show(leader, own)).last().map(|key| self.at(key))
    }

    fn can_show(&self, leader: CharacterKey, follower: CharacterKey) -> bool {
        leader == follower || self.at(leader).rig().accepts(self.at(follower).rig())
    }

    fn stop_following(&mut self, follower: CharacterKey) {
        if let Some((leader, rate)) = self.followers.leaders.remove(follower) {
            self.followers.pairs.remove(&(leader, follower));
            self.at_mut(follower).set_pose_rate(rate).expect("it is a rate that the character had");
        }
    }

    /// Ends all that a character follows or leads.
    pub(super) fn part_from_others(&mut self, key: CharacterKey) {
        self.stop_following(key);
        while let Some(follower) = self.followers.first_of(key) {
            self.stop_following(follower);
        }
    }

    /// Has each follower whose rig no longer fits its leader's pose itself again. The host can reload, restore or
    /// replace a character without the graph knowing, so every pass checks.
    #[inline]
    pub(super) fn part_unlike_rigs(&mut self) {
        if self.followers.pairs.is_empty() {
            return;
        }
        let unlike = self.followers.pairs.iter().filter(|&&(leader, follower)| !self.can_show(leader, follower));
        let unlike: Vec<_> = unlike.map(|&(_, follower)| follower).collect();
        unlike.into_iter().for_each(|follower| self.stop_following(follower));
    }
}
