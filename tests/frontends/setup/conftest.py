import pytest

_CLIENT_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR")


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The home of a user who has no client yet, and only its `bin` on PATH."""
    folder = tmp_path / "用户 o'home"
    (folder / "bin").mkdir(parents=True)
    for name in _CLIENT_FOLDERS:
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HOME": folder, "USERPROFILE": folder, "PATH": folder / "bin"}.items():
        monkeypatch.setenv(name, str(value))
    return folder
