//! Scenarios, and the back ends that play them.
