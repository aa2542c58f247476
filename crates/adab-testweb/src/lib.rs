//! Scripted web sites on loopback, for tests and the demo.
