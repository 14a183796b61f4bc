"""Streaming, cancellable jobs in worker processes."""
