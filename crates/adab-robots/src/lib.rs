//! A robots.txt parser and matcher whose verdicts name their line.
