//! The `botchart` command.

fn main() {}
