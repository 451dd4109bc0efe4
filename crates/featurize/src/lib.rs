//! Stage 2 of bakeoff: column roles, the audit, row-wise features and splits.
