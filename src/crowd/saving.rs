//! A whole graph's state as bytes: a block of its own, and then for each character one more and the character's.

use super::Graph;
use crate::base::coder::{Coder, Reader};
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::character::{Character, Loading, Saved};
use crate::math::SimdLevel;
use crate::node::saving::Allowance;
use crate::node::{Loss, LossKind, Workspace};
use crate::program::GraphDef;
use crate::state::{Catalog, LoadReport, Subject, open, seal};

/// What a new character is counted as against an [`Allowance`], besides its joints.
const BYTES_IN_A_CHARACTER: usize = 4096;

/// The first block.
#[derive(Clone, Copy, Default)]
struct Head {
    count: usize,
    paused: bool,
    time_scale: f64,
    next_seed: u64,
}

impl Head {
    fn code(self, coder: &mut impl Coder) -> Self {
        Self {
            count: coder.index("the number of characters", self.count, u32::MAX as usize),
            paused: coder.flags([self.paused]) == [true],
            time_scale: coder.number("the time scale", self.time_scale, 0.0..=1000.0),
            next_seed: coder.any_whole(self.next_seed),
        }
    }
}

/// One of the characters in the bytes.
struct Member<'a> {
    def: &'a GraphDef,
    /// The place of its leader.
    leader: Option<usize>,
    saved: Saved<'a>,
}

impl<'a> Member<'a> {
    fn read(form: StateForm, count: usize, catalog: &'a Catalog, reader: &mut Reader<'a>) -> Result<Self> {
        let mut own = reader.block();
        let (name, leader) = (own.text(), own.index("a leader", 0, count + 1).checked_sub(1));
        reader.absorb(own);
        let saved = Saved::read(form, reader);
        reader.so_far()?;
        Ok(Self { def: catalog.find(name)?, leader, saved })
    }
}

/// What checking the bytes has found.
#[derive(Default)]
struct Checked {
    /// The characters that take the place of another or of none, in order and already loaded.
    newcomers: Vec<(usize, Character)>,
    /// Each follower's place, with its leader's.
    pairs: Vec<(usize, usize)>,
    report: LoadReport,
}

impl Graph {
    /// Writes the state of its characters in order, its pause and its time scale, in place of what `bytes` held. The
    /// full form also has who follows whom. See [`Character::save_state`].
    ///
    /// # Errors
    /// Naming a character that cannot be saved, or whose graph is not in the catalog. `bytes` is then empty.
    pub fn save_state(&self, form: StateForm, catalog: &Catalog, bytes: &mut Vec<u8>) -> Result<()> {
        let head =
            Head { count: self.len(), paused: self.paused, time_scale: self.time_scale, next_seed: self.next_seed };
        Workspace::with(SimdLevel::best(), |workspace| {
            seal(Subject::Graph, form, bytes, |writer| {
                writer.block(|writer| _ = head.code(writer));
                for (place, character) in self.characters.iter().enumerate() {
                    writer.block(|writer| {
                        let name = catalog.name_of(character.def());
                        writer.require(name.is_some(), "its graph is not in the `Catalog`");
                        writer.text(name.unwrap_or(""));
                        let leader = self.leader_of(place).filter(|_| form == StateForm::Full);
                        writer.any_whole(leader.map_or(0, |leader| leader as u64 + 1));
                    });
                    character.write_blocks(form, workspace, writer);
                    if writer.add_context(format_args!("character {place}")) {
                        break;
                    }
                }
            })
        })
    }

    /// Becomes what [`save_state`](Self::save_state) wrote, with each character [loaded](Character::load_state) into the
    /// graph that the catalog now has under the same name.
    ///
    /// Ids are not saved: characters come back in the order of [`ids`](Self::ids). One that has the place, seed and graph
    /// of a saved one is loaded where it is, and keeps its id and its level of detail. Any other is removed, and new
    /// ones are made. The update mode stays.
    ///
    /// # Errors
    /// If any character cannot be loaded, or its graph is not in the catalog. Nothing then changes.
    pub fn load_state(&mut self, bytes: &[u8], catalog: &Catalog) -> Result<LoadReport> {
        let load = |workspace: &mut Workspace| -> Result<LoadReport> {
            let (form, mut reader) = open(bytes, Subject::Graph)?;
            let mut first = reader.block();
            let head = Head::default().code(&mut first);
            first.finish()?;
            let mut loading =
                Loading { catalog, allowance: Allowance::new(&catalog.limits()), commits: false, workspace };
            let checked = self.check(form, head.count, reader.clone(), &mut loading)?;
            (loading.allowance, loading.commits) = (Allowance::new(&catalog.limits()), true);
            let report = self.commit(form, head.count, reader, checked, &mut loading)?;
            (self.paused, self.time_scale, self.next_seed) = (head.paused, head.time_scale, head.next_seed);
            Ok(report)
        };
        Workspace::with(SimdLevel::best(), load).map_err(|error| error.context("the state cannot be loaded"))
    }

    /// Reads all the characters, and changes none of those that it has.
    fn check<'a>(
        &mut self,
        form: StateForm,
        count: usize,
        mut reader: Reader<'a>,
        loading: &mut Loading<'a>,
    ) -> Result<Checked> {
        let mut checked = Checked::default();
        for place in 0..count {
            let mut check = || {
                let Member { def, leader, saved } = Member::read(form, count, loading.catalog, &mut reader)?;
                checked.pairs.extend(leader.map(|leader| (place, leader)));
                let own = self.characters.get_mut(place).filter(|own| own.is_from(def) && own.seed() == saved.seed());
                loading.commits = own.is_none();
                if let Some(own) = own {
                    return own.load_saved(saved, loading);
                }
                loading.allowance.spend(BYTES_IN_A_CHARACTER + def.rig().posed_bytes())?;
                let mut character = Character::new(def);
                let report = character.load_saved(saved, loading);
                checked.newcomers.push((place, character));
                report
            };
            let report = check().map_err(|error| error.context(format_args!("character {place}")))?;
            checked.report.is_by_name |= report.is_by_name;
            let losses = report.losses.into_iter().map(|loss| loss.context(format_args!("character {place}")));
            checked.report.losses.extend(losses);
        }
        reader.finish()?;
        check_no_ring(&checked.pairs)?;
        Ok(checked)
    }

    /// It fails only if a job's hook refuses the bytes that it has just taken.
    fn commit<'a>(
        &mut self,
        form: StateForm,
        count: usize,
        mut reader: Reader<'a>,
        checked: Checked,
        loading: &mut Loading<'a>,
    ) -> Result<LoadReport> {
        let Checked { newcomers, pairs, mut report } = checked;
        let mut newcomers = newcomers.into_iter().peekable();
        while let Some(&last) = self.ids.last().filter(|_| self.len() > count) {
            self.remove(last);
        }
        for place in 0..count {
            let Member { saved, .. } = Member::read(form, count, loading.catalog, &mut reader)?;
            match newcomers.next_if(|(own, _)| *own == place) {
                Some((_, character)) => self.replace(place, character),
                None => drop(self.characters[place].load_saved(saved, loading)?),
            }
        }
        if form == StateForm::Full {
            for follower in self.set_all_leaders(&pairs) {
                let message = format!("character {follower}: its leader now has another rig, so it shows its own pose");
                report.losses.push(Loss::new(LossKind::Leader, None, message));
            }
        }
        Ok(report)
    }
}

/// Refuses followers that would lead themselves. `pairs` are in order of follower.
fn check_no_ring(pairs: &[(usize, usize)]) -> Result<()> {
    // For each pair, the first walk that came through it.
    let mut walks = vec![None; pairs.len()];
    for walk in 0..pairs.len() {
        let mut next = Some(walk);
        while let Some(pair) = next {
            match walks[pair].replace(walk) {
                Some(earlier) if earlier == walk => return Err(Error::invalid("a character follows itself")),
                Some(_) => break,
                None => next = pairs.binary_search_by_key(&pairs[pair].1, |pair| pair.0).ok(),
            }
        }
    }
    Ok(())
}
