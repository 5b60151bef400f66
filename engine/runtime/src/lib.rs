//! What compiled code calls: memory, errors, strings and printing.
