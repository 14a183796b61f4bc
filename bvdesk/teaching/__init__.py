"""Lessons and exercises: loading, expression evaluation, grading and merging."""
