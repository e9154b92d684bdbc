from tests.gui.driving import settle


def test_the_slices_sentence_is_whole_on_a_projector(window):
    window.resize(1280, 720)
    window.action("Breast Cancer").trigger()
    settle(window)
    for command in ("Slice", "Presentation Mode", "Inspector"):
        window.action(command).trigger()
        settle(window)
    sentence = window.extensions["view bar"].sentence
    lines = sentence.height() / sentence.fontMetrics().lineSpacing()
    room = sentence.height()
    sentence.setMinimumHeight(0)  # Or Qt would answer with that.
    assert lines > 2
    assert sentence.heightForWidth(sentence.width()) <= room
