"""The panels that open beside the canvas."""
