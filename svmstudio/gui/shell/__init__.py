"""The parts of the main window's frame: menus, controls, panels, hint line and status bar."""
