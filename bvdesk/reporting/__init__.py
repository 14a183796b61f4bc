"""Results formatted as sentences, JSON, CSV and scripts."""
