//! Tests of the crate's public interface.

mod ranges;
mod registry;
mod user_agents;
