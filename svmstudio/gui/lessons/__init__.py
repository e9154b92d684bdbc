"""Shows any lesson: its overlays on the canvas, its controls in the column, its page beside."""
