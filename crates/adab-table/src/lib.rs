//! Reads lists and tables as people save them.
