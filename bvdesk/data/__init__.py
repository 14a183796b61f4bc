"""Data sources (generators and tables), with their splits, encoding and scaling."""
