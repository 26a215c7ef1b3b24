//! Policy networks. This crate is internal to `referee`: its interface may change in any release.
