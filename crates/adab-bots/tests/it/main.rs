//! Tests of the crate's public interface.

mod registry;
mod user_agents;
