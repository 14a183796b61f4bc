"""Numerical solvers for the families, vectorized over a batch of training sets."""
