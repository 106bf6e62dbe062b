from pathlib import Path

from echolocate.settings import files


def test_a_file_that_is_being_replaced_is_read_a_moment_later(tmp_path, monkeypatch):
    path = tmp_path / "config.json"
    path.write_bytes(b"{}")
    refusals, really_open = [PermissionError()] * 2, Path.open

    def open_as_on_windows(*arguments, **options):
        if refusals:
            raise refusals.pop()
        return really_open(*arguments, **options)

    monkeypatch.setattr(files, "_RETRIES", 20)
    monkeypatch.setattr(Path, "open", open_as_on_windows)
    assert files.read(path) == b"{}" and not refusals
