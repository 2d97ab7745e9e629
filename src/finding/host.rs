//! Faults in how a host uses OpenCL.

use serde::{Deserialize, Serialize};

use super::Code;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HostFault {}

impl HostFault {
    pub fn code(&self) -> Code {
        match *self {}
    }
}
