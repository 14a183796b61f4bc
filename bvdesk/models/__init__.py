"""Model families, one in each module, listed in `registry`."""
