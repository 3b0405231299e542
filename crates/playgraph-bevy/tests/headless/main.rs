//! The plugin in an app with no window or GPU, on scenes from Bevy's own glTF loader. These are one binary, so that
//! Bevy is linked once.

mod control;
mod game;
mod knight;
mod physics;
mod posing;
mod propagation;
mod pruning;
mod reloading;
mod timing;
