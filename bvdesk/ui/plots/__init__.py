"""Plot widgets. Each draws one `PlotData`."""
