//! A fleet of real processes on real PostgreSQL and S3 servers, judged by the sites' own logs.
//! `.ci/servers start` provides the servers.
#![cfg(unix)]

mod faults;
mod harness;
mod joining;
mod recheck;
mod restore;
mod signing;
mod storage;
