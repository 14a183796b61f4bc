"""Estimators that split error into bias, variance and noise."""
