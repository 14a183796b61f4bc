"""The views that open beside the main plots, one at a time."""
