//! Turns a crawl into a publishable dataset, and takes records down.
