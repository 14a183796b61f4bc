"""Exporting slides, reports, CSV files and scripts."""
