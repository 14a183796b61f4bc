"""Features that attach to the window through an `AppContext`."""
