//! Replays a crawl's evidence, and explains and reports its decisions.
