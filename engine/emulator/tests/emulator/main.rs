//! Tests through the public API. Those that need nothing but a device run on every card of the machine too.

mod contract;
mod support;
