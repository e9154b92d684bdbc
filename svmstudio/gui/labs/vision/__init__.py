"""What the detector lesson needs beyond the generic page: the user's own images."""
