"""Projects, lessons and lesson progress, and their file formats."""
