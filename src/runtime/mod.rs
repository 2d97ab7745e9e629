//! Buffers, programs, queues, events and host ordering on a simulated device.
