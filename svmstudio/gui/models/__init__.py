"""Models in the window: loading, saving, exporting and predicting a file."""
