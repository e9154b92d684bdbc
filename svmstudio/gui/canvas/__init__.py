"""The canvas: the view, what is painted on it, and the tools that edit points."""
