import errno
import sys
from pathlib import Path

import pytest

from svmstudio.base.errors import InputError
from svmstudio.base.files import atomic_writer, read_bytes, write_text


def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "work.txt"
    write_text(path, "old")

    def fail_half_way():
        with atomic_writer(path) as stream:
            stream.write(b"new")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match=r"no space left.*unchanged"):
        fail_half_way()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_windows_waits_a_moment_for_a_file_that_another_program_has_open(tmp_path, monkeypatch):
    refusals, replace, path = [1], Path.replace, tmp_path / "table.csv"

    def refuse(draft, target):
        if refusals and refusals.pop():
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(Path, "replace", refuse)
    write_text(path, "old")
    refusals += [1] * 100
    with pytest.raises(InputError, match="Close it in any other program"):
        write_text(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and modes")
def test_writing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_text(link, "new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_file_past_the_limit_is_refused(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as stream:
        stream.truncate(500_000_001)
    with pytest.raises(InputError, match="500 MB"):
        read_bytes(path)
