"""The regions of the main window: the controls, the plots and the verdict."""
