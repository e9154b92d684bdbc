"""What the user works on, and the picture of it. Nothing here knows of Qt."""
