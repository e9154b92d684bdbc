"""Models in the window: loading, saving, exporting and predicting a file."""

from functools import partial

from svmstudio.gui.models import loading, predicting, saving
from svmstudio.gui.window import MainWindow
from svmstudio.learners import LEARNER, LEARNERS
from svmstudio.svm.exports import EXPORTS


def install(window: MainWindow) -> None:
    _add_loading_actions(window)
    add = partial(window.add_action, "Model", group="model files")
    save = add(
        "&Save Model…",
        partial(saving.choose_and_save, window),
        tip="Save the model on the canvas as JSON, for svmstudio predict and load_model",
        icon="mdi6.content-save-cog-outline",
        shortcut="Ctrl+Shift+M",
    )
    menu = window.add_submenu("Model", "E&xport Model", group="model files")
    for name, export in EXPORTS.items():
        window.add_action(
            menu,
            f"&{export.title}…",
            partial(saving.choose_and_export, window, name),
            tip=f"Export {export.description}",
        )
    add(
        "Export Scri&pt…",
        partial(saving.choose_and_write_script, window),
        tip="Write a short scikit-learn script that repeats this experiment",
        icon="mdi6.language-python",
    )
    add(
        "Predict a &File…",
        partial(predicting.choose_and_predict, window),
        tip="Classify the rows of a table with the model on the canvas",
        icon="mdi6.table-arrow-right",
    )

    def follow_learner() -> None:
        has_file = LEARNERS[window.workbench.document.settings[LEARNER]].has_model_file
        save.setEnabled(has_file)
        menu.setEnabled(has_file)

    window.workbench.document_changed.connect(follow_learner)
    follow_learner()


def _add_loading_actions(window: MainWindow) -> None:
    add = partial(window.add_action, "Model", group="loaded model")
    add(
        "&Load Model…",
        partial(loading.choose_model, window),
        tip="Draw a saved model, or one from LIBSVM, over the points",
        icon="mdi6.import",
    )
    open_data = add(
        "Open &Data Under Loaded Model…",
        partial(loading.choose_data, window),
        tip="Replace the points with a labelled table, and keep the loaded model",
    )
    refit = add(
        "&Refit",
        partial(loading.refit, window),
        tip="Replace the loaded model with one fitted to the points",
        icon="mdi6.refresh",
        shortcut="Ctrl+R",
    )

    def follow_document() -> None:
        is_loaded = window.workbench.document.model is not None
        open_data.setEnabled(is_loaded)
        refit.setEnabled(is_loaded)
        loading.show_hint(window)

    window.workbench.document_changed.connect(follow_document)
    follow_document()
