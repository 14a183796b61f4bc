"""Application state, undo and job scheduling. This is the highest layer that imports no Qt."""
