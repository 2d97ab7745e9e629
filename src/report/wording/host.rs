//! Faults in how a host uses OpenCL.

use super::Wording;
use crate::finding::HostFault;

pub(super) fn word(_wording: &mut Wording, fault: &HostFault, _count: u64) {
    match *fault {}
}
