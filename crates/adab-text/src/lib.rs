//! The main text, language and licence of a web page.
