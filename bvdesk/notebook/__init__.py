"""`run`, `compare` and `decompose` for scripts and notebooks. Qt is loaded only in a worker process."""
