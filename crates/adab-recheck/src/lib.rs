//! Applies today's opt-outs to yesterday's data.
