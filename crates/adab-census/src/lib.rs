//! Audits a live site, and surveys many.
