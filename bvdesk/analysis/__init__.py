"""Sweeps, decompositions, cross-validation, diagnosis and remedies. Results are values, never sentences."""
