//! A ranked search index of a crawl that obeys its opt-outs.
