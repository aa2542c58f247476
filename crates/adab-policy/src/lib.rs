//! The pure decisions behind adab's promises to site owners.
