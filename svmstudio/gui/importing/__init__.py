"""Tables in the window: the import, and its preview."""
