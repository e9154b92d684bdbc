"""What every layer needs: errors, limits, progress, files and array types."""
