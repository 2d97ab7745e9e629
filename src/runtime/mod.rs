//! Buffers, programs, queues, events and host ordering on a simulated device.

mod profile;

pub use profile::Profile;
