"""From the command line to a window on the screen, or to a plain reason why there is none."""
