"""The parts of the main window's frame: menus, side area, hint line, status bar and theme."""
