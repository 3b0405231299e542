//! How much of a character's state goes into bytes.

/// How much of a character's state is [saved](crate::Character::save_state).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateForm {
    /// All that later steps and poses depend on, with the names that let it load into a changed graph. For save games.
    Full,
    /// All that states, events, root motion and checksums depend on. It loads only into the same graph, and leaves out
    /// the poses that fades have captured and what jobs simulate while posing. For the network.
    Logic,
}
