import os

from echolocate.process.programs import find_program


def test_a_program_in_the_working_directory_runs_only_when_named_by_its_path(tmp_path, monkeypatch):
    program = tmp_path / ("agy.bat" if os.name == "nt" else "agy")
    program.touch(0o755)
    monkeypatch.chdir(tmp_path)
    assert find_program("agy", {"PATH": os.pathsep.join(["", "."])}) is None
    assert find_program("./agy", {}) == find_program("agy", {"PATH": str(tmp_path)}) == str(program)
