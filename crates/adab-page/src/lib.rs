//! Reads links, rights signals and walls from pages, sitemaps and files.
