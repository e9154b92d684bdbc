"""The workbench's own menu commands. Each module has `install(window)`."""
