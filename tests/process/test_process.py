import asyncio
import json
import os
import sys

import pytest

from echolocate.core.failure import Failure, Kind
from echolocate.process.launch import child_environment, command_line
from echolocate.process.run import fresh_folder, run
from tests.support.programs import is_running, script, until

windows_only = pytest.mark.skipif(os.name != "nt", reason="only Windows runs batch files")

# It leaves a child that ignores SIGTERM and holds stdout.
WITH_CHILD = """
import pathlib, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path("new").write_text(str(child.pid))
pathlib.Path("new").rename("pid")
"""


async def python(source, folder, *words):
    return await run([sys.executable, "-c", source, *words], folder, os.environ, lambda line: line == "done")


async def test_text_arrives_as_it_is_and_output_comes_back(tmp_path):
    text = 'a "b" & $(echo c) %PATH% 蝙蝠\nd'
    source = "import sys, json; print(json.dumps([sys.argv[1], sys.stdin.read()])); sys.exit('oh')"
    output = await python(source, tmp_path, text)
    assert (output.status, json.loads(output.stdout), output.stderr.strip()) == (1, [text, ""], "oh")


@pytest.mark.parametrize("ending", ["print('done', flush=True); time.sleep(600)", "print('done', end='')"])
async def test_nothing_outlives_the_answer(tmp_path, ending):
    output = await python(WITH_CHILD + ending, tmp_path)
    assert output.stdout.strip() == "done"
    await until(lambda: not is_running((tmp_path / "pid").read_text()))


async def test_nothing_outlives_a_cancelled_run(tmp_path):
    task = asyncio.create_task(python(WITH_CHILD + "time.sleep(600)", tmp_path))
    await until((tmp_path / "pid").exists)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: not is_running((tmp_path / "pid").read_text()))


async def test_nothing_outlives_us_even_if_we_are_killed(tmp_path):
    source = (
        "import asyncio, os, pathlib, sys; from echolocate.process.run import run;"
        "asyncio.run(run([sys.executable, '-c', sys.argv[1]], pathlib.Path.cwd(), os.environ))"
    )
    owner = await asyncio.create_subprocess_exec(
        sys.executable, "-c", source, WITH_CHILD + "time.sleep(600)", cwd=tmp_path
    )
    await until((tmp_path / "pid").exists)
    assert is_running((tmp_path / "pid").read_text())
    owner.kill()
    await owner.wait()
    await until(lambda: not is_running((tmp_path / "pid").read_text()))


async def test_endless_output_is_refused_and_a_long_log_is_not(tmp_path):
    with pytest.raises(Failure, match="more than 8 MB"):
        await python("while True: print('x' * 65536, end='')", tmp_path)
    output = await python("import sys; sys.stderr.write('x' * 20_000_000 + 'end'); print('done')", tmp_path)
    assert output.stderr.endswith("end")
    assert len(output.stderr) < 20_000


async def test_a_missing_or_broken_program_is_a_matter_of_setup(tmp_path):
    broken = tmp_path / "broken.exe"
    broken.write_bytes(b"\0")
    broken.chmod(0o755)
    for name in ("no-such-program", str(broken)):
        with pytest.raises(Failure) as caught:
            await run([name], tmp_path, os.environ, bool)
        assert caught.value.kind is Kind.SETUP


def test_the_folder_holds_only_its_files_and_is_removed(tmp_path):
    with fresh_folder(str(tmp_path / "work"), {"a/b.md": "蝙蝠"}) as folder:
        assert folder.parent == tmp_path / "work"
        assert [path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()] == ["蝙蝠"]
    assert not folder.exists()
    (tmp_path / "file").touch()
    with pytest.raises(Failure, match="no working folder"), fresh_folder(str(tmp_path / "file"), {}):
        pass


@pytest.mark.parametrize(
    ("batch", "wanted"),
    [
        (
            'IF EXIST "%dp0%\\node.exe" (SET x=1)\r\n"%_prog%"  "%dp0%\\node_modules\\@a\\b\\bin\\b" %*\r\n',
            ["node", "node_modules/@a/b/bin/b"],
        ),
        (
            'SET "A=%~dp0\\node_modules\\npm\\prefix.js"\r\nSET "B=%~dp0\\node_modules\\npm\\npx-cli.js"\r\n',
            ["node", "node_modules/npm/npx-cli.js"],
        ),
        ('"%dp0%\\node_modules\\b\\b.exe"   %*\r\n', ["node_modules/b/b.exe"]),
    ],
)
def test_an_npm_launcher_is_replaced_by_what_it_starts(tmp_path, batch, wanted):
    node = script(tmp_path / "node", "")
    launcher = script(tmp_path / "tool.CMD", batch)
    command = command_line([launcher, '"a" & b'], {"PATH": str(tmp_path)})
    assert command == [*(node if part == "node" else str(tmp_path / part) for part in wanted), '"a" & b']


def test_another_batch_file_gets_only_plain_words(tmp_path):
    launcher = script(tmp_path / "tool.bat", "tool.exe %*")
    assert command_line([launcher, "serve"], {}) == [launcher, "serve"]
    with pytest.raises(Failure, match="batch file"):
        command_line([launcher, "a & b"], {})


@windows_only
async def test_a_batch_file_is_found_by_its_name_and_takes_its_children_with_it(tmp_path):
    folder = tmp_path / "我的 工具"
    folder.mkdir()
    (folder / "tool.py").write_text(WITH_CHILD + "print(sys.argv[1:], 'done', sep='\\n', flush=True); time.sleep(600)")
    (folder / "tool.cmd").write_text('@"%PYTHON%" "%~dp0tool.py" %*\n')
    environ = os.environ | {"PATH": str(folder), "PYTHON": sys.executable}
    output = await run(["tool", "two words"], tmp_path, environ, lambda line: line == "done")
    assert "['two words']" in output.stdout
    await until(lambda: not is_running((tmp_path / "pid").read_text()))


@windows_only
async def test_any_text_passes_an_npm_launcher_unchanged(tmp_path):
    script(tmp_path / "node", "import json, sys; print(json.dumps(sys.argv[2:]))")
    (tmp_path / "tool.cmd").write_text('"%_prog%"  "%dp0%\\node_modules\\tool\\cli.js" %*\n')
    text = 'a" & echo b > made & "%PATH% 蝙蝠\nc\\'
    output = await run(["tool", text], tmp_path, os.environ | {"PATH": str(tmp_path)})
    assert json.loads(output.stdout) == [text]
    assert not (tmp_path / "made").exists()


def test_a_child_gets_no_secret():
    kept = {"PATH": "/bin", "GNOME_KEYRING_CONTROL": "/run", "SEARXNG_URL": "http://localhost:8080"}
    secrets = (
        "TAVILY_API_KEY",
        "GROK_CODE_XAI_API_KEY",
        "GH_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "QIANFAN_SK",
        "my_apikey",
    )
    environ = kept | dict.fromkeys(secrets, "x") | {"ECHOLOCATE_STORE": "x", "DB": "redis://:word@localhost"}
    given = {name.upper(): value for name, value in child_environment(environ, "off").items()}
    assert given == kept | {"NO_PROXY": "*"}


def test_a_child_takes_our_proxy():
    environ = {"https_proxy": "http://me:word@localhost:1", "NO_PROXY": "corp.test"}
    assert child_environment(environ, "")["HTTPS_PROXY"] == "http://me:word@localhost:1"
    chosen = child_environment(environ, "http://localhost:2")
    names = ("HTTPS_PROXY", "HTTP_PROXY") if os.name == "nt" else ("https_proxy", "HTTPS_PROXY", "HTTP_PROXY")
    assert {chosen[name] for name in names} == {"http://localhost:2"}
    assert chosen["NO_PROXY"].split(",")[:2] == ["corp.test", "localhost"]
    assert "https_proxy" not in child_environment(environ, "off")
