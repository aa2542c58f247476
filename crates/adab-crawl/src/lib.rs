//! A web crawler that keeps its promises to site owners.
