//! Lints, fixes and compares robots.txt files.
