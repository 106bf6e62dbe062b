"""Editing another program's file changes our entry and nothing else."""

import json
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.core.errors import SettingsError
from echolocate.frontends.setup import jsonc
from echolocate.frontends.setup.config_file import ConfigFile

KEYS = ("servers", "ours")
FIELDS = {"command": 'C:\\用户\\"python".exe', "env": {"A": "b"}}
texts = st.text('ab/*"\\,{}[]:\n 蝠', max_size=6)
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
)
gaps = st.sampled_from(["", " ", "\n\t", '/* NOTE "}, */', ' // NOTE "a": {,\n', "// NOTE \n", "\r\n"])


@given(st.dictionaries(texts, values, max_size=4), texts, values, st.data())
def test_json_edits_keep_the_other_members_and_every_comment(members, name, value, data):
    tokens = [token for key, one in members.items() for token in (json.dumps(key), ":", json.dumps(one), ",")]
    tokens = ["{", *(tokens if data.draw(st.booleans()) else tokens[:-1]), "}"]
    text = "".join(data.draw(gaps) + token for token in tokens)
    assert jsonc.loads(text) == members

    added = jsonc.put(text, [name], value)
    assert jsonc.loads(added) == {**members, name: value}
    assert added.count("NOTE") == text.count("NOTE")
    if members and name not in members:
        assert jsonc.drop(added, [name]) == text
    for key in members:
        assert jsonc.loads(jsonc.drop(text, [key])) == {other: one for other, one in members.items() if other != key}


def test_dropping_the_last_member_leaves_strict_json():
    assert jsonc.drop('{\n "a": 1,\n "b": 2\n}', ["b"]) == '{\n "a": 1\n}'


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.json", '\ufeff{\r\n\t// 注释\r\n\t"n": 1.0, "servers": { /* mine */ "x": {"url": "http://a//b"},},\r\n}'),
        ("a.json", '{"servers":{"x":{}}}'),
        ("a.toml", '\ufeff# 注释\r\nn = 1 # why\r\n\r\n[servers.x]\r\ncommand = "x"\r\n\r\n# about z\r\n[z]\r\n'),
        ("a.toml", "[servers.x]\na = 1\n[z]\n[servers.y]\n# the end\n"),
        ("a.toml", "n = 1"),
        ("a.toml", 'servers = { x = { command = "x" } }\n'),
        ("a.toml", 'servers.x.command = "x"\nn = 1\n[z]\n'),
    ],
)
def test_adding_and_removing_loses_nothing(tmp_path, name, saved):
    path = tmp_path / name
    path.write_bytes(saved.encode())
    before = ConfigFile(path, True).table(())

    config = ConfigFile(path, True)
    assert config.merge(KEYS, FIELDS)
    config.save()
    config = ConfigFile(path, True)
    assert config.table(()) == {**before, "servers": {**before.get("servers", {}), "ours": FIELDS}}
    assert not config.merge(KEYS, FIELDS)
    assert "\r" not in saved or path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")

    config.drop(KEYS)
    config.save()
    assert "".join(path.read_bytes().decode().split()) == "".join(saved.split())


def test_the_comment_above_the_next_table_outlives_ours(tmp_path):
    path = tmp_path / "a.toml"
    path.write_text("[servers.ours]\na = 1\n\n# about z\n[z]\n[servers.ours.env]\n\n# about other\n[servers.other]\n")
    config = ConfigFile(path, False)
    config.drop(KEYS)
    config.save()
    assert "# about other\n[servers.other]" in path.read_text()
    assert "# about z\n[z]" in path.read_text()
    assert tomllib.loads(path.read_text()) == {"servers": {"other": {}}, "z": {}}


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("a.json", b'{\n"a": 1\n"b": 2}', "line 3"),
        ("a.json", b"{\n/* never closed\n}", "line 2"),
        ("a.json", b"{,}", "line 1"),
        ("a.json", "{}".encode("utf-16"), "line 1: not UTF-8"),
        ("a.json", '{\n"a": "蝙蝠"}'.encode("gbk"), "line 2: not UTF-8"),
        ("a.json", b"[]", "its content is not"),
        ("a.json", b'{"servers": []}', "servers is not"),
        ("a.json", b"[" * 100_000, "recursion"),
        ("a.toml", b"a = 1\nb = \nc = 3\n", "line 2"),
        ("a.toml", b"a = 1\nb = [", "line 2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_refused_with_its_line(tmp_path, name, saved, cause):
    (tmp_path / name).write_bytes(saved)
    with pytest.raises(SettingsError, match=cause):
        ConfigFile(tmp_path / name, True).merge(KEYS, FIELDS)


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes are POSIX's")
def test_a_link_stays_a_link_and_its_file_keeps_its_mode(tmp_path):
    real, link = tmp_path / "dotfile.json", tmp_path / "a.json"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    config = ConfigFile(link, False)
    config.merge(KEYS, FIELDS)
    config.save()
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, json.loads(real.read_bytes())) == (0o640, {"servers": {"ours": FIELDS}})
