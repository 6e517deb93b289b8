//! Empty: this crate exists to build its dependency.
