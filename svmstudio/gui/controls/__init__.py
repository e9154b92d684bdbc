"""The column beside the canvas: classes, kernel, C and the other settings."""
