"""Immutable experiment settings, their limits and their TOML serialization."""
