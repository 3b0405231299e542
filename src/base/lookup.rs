//! An argument that is given either as a handle or by name.

/// What `ClipRef`, `NodeRef` and `ParamRef` hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lookup<'a, T> {
    Handle(T),
    Name(&'a str),
}
