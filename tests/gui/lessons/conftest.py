import pytest

from svmstudio.lessons.vision import detector


@pytest.fixture(scope="session")
def faces():
    return []


@pytest.fixture(autouse=True)
def _train_on_faces_once(monkeypatch, faces):
    """The detector lesson trains the same detector whenever it is opened."""
    train = detector._train_on_faces

    def once(monitor):
        if not faces:
            faces.append(train(monitor))
        return faces[0]

    monkeypatch.setattr(detector, "_train_on_faces", once)
