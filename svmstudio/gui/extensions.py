"""The parts that plug into the window. Each module has `install(window)`."""

EXTENSIONS = (
    "svmstudio.gui.commands.editing",
    "svmstudio.gui.commands.data",
    "svmstudio.gui.commands.viewing",
    "svmstudio.gui.commands.guidance",
    "svmstudio.gui.commands.help",
    "svmstudio.gui.controls.settings",
    "svmstudio.gui.files",
    "svmstudio.gui.importing",
    "svmstudio.gui.models",
    "svmstudio.gui.panels.inspector",
    "svmstudio.gui.panels.evaluation",
    "svmstudio.gui.panels.distribution",
    "svmstudio.gui.labs",
    "svmstudio.gui.shell.layout_memory",
)
