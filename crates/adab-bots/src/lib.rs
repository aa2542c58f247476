//! A registry of known crawlers, and checks that a visitor is one.
