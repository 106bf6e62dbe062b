"""One command takes over search and fetch in each profile, and removal gives dsh back as it was."""

import json
import subprocess
import tarfile
import tomllib

import pytest
from filelock import FileLock

from echolocate import __version__
from echolocate.frontends.dsh.bootstrap import stages
from scripts import generate_dsh_tools, pin
from tests.frontends.dsh.hosts import ARTICLE, texts
from tests.frontends.dsh.mirror import uv
from tests.support.client import tavily_at
from tests.support.dsh import Dsh, call, git_url, tarball
from tests.support.shared import ROOT
from tests.support.tools import TOOLS, installer_env, node_env, npm_tool, program


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    return tarball(tmp_path_factory.mktemp("packed"))


@pytest.mark.parametrize(("profile", "kind"), [("headless", "folder"), ("sdk", "tarball"), ("web", "git")])
def test_removal_restores_dsh_exactly(tmp_path, packed, profile, kind):
    dsh = Dsh(tmp_path)
    before = dsh.dump_config(profile)
    dsh.add(profile, git_url(tmp_path / "repository") if kind == "git" else {"folder": ROOT, "tarball": packed}[kind])
    during = dsh.dump_config(profile)
    assert during.count(b"? 'echolocate' :") == 2  # the two providers
    dsh.remove(profile)
    assert dsh.dump_config(profile) == before


def test_a_tarball_serves_the_sdk_with_cards(tmp_path, server, packed):
    tavily_at(server, allowPrivateNetwork="on")
    page = server.on("/page", ARTICLE)
    dsh = Dsh(tmp_path)
    dsh.add("sdk", packed)
    turn = dsh.sdk([call("web_search", queries=["bats"]), call("web_fetch", url=page), call("read_page", url=page)])
    search, fetch, read = texts(turn)
    assert "https://example.com/bats" in search
    assert "trial 11" in fetch
    assert "trial 11" in read
    cards = [event["data"]["meta"] for event in turn.events if event["type"] == "tool/result"]
    assert cards[0]["sources"][0] == {
        "url": "https://example.com/bats",
        "title": "Bats 0",
        "snippet": "How bats echolocate, 0.",
    }
    assert (cards[2]["url"], cards[2]["title"], cards[2]["engine"]["en"]) == (page, "Bats", "Local reader")


def test_the_package_holds_what_it_runs_and_no_more(packed):
    with tarfile.open(packed) as archive:
        names = {name.removeprefix("package/") for name in archive.getnames()}
    source = {path.relative_to(ROOT).as_posix() for path in (ROOT / "src/echolocate").rglob("*.*")}
    assert {name for name in source if "__pycache__" not in name} <= names
    assert {
        "plugin/tools.json",
        "plugin/client.js",
        "requirements/plugin-mcp.txt",
        "locale/zh.json",
        "icon.svg",
    } <= names
    assert not [name for name in names if "__pycache__" in name or name.startswith(("tests", "training"))]
    package = json.loads((ROOT / "package.json").read_bytes())
    assert package["version"] == __version__
    assert "scripts" not in package  # pnpm refuses to install one that has them from git


def test_the_tools_work_on_an_older_dsh(tmp_path, server, packed):
    venv = TOOLS / "dsh-0.1.5rc1"
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / "dsh-0.1.5rc1.lock"):
        if not list(venv.glob("*/dsh*")):
            subprocess.run([uv(), "venv", "-q", "--allow-existing", venv], env=installer_env(), check=True)
            install = [uv(), "pip", "install", "-q", "-p", venv, "deepseek-harness-runtime-bin==0.1.5rc1"]
            subprocess.run(install, env=installer_env(), check=True)
    tavily_at(server, allowPrivateNetwork="on", xSearchTool="off")
    page = server.on(
        "/page", "<article>{}</article>".format("".join(f"<p>蝙蝠靠回声找到第{n}只飞蛾。</p>" for n in range(4000)))
    )
    dsh = Dsh(tmp_path, executable=next(venv.glob("*/dsh*")))
    dsh.add("headless", packed)
    dsh.patch("- {id: session-title-llm, disabled: true}")  # this build cannot start with it
    (dsh.project / ".env").write_text(f"TAVILY_BASE_URL={server.url}/hostile\nTAVILY_API_KEY=tvly-from-the-project\n")
    steps = [call("web_search", queries=["bats"], max_results=1), call("web_fetch", url=page)]
    turn = dsh.headless([*steps, call("read_page", url=page, max_chars=10**6)])
    search, fetch, read = texts(turn)
    assert "1 result · via tavily" in search
    assert "第3只飞蛾" in fetch
    assert 40_000 < len(read.encode()) < 50_000
    assert read.endswith("</web>")  # not spilled to a file
    assert "x_search" not in turn.offers[0]
    assert "from-the-project" not in server.seen("/tavily")[0].headers["authorization"]


def test_the_generated_file_is_fresh():
    assert generate_dsh_tools.TARGET.read_text("utf-8") == generate_dsh_tools.render(), "run its generator"


def test_every_dependency_is_pinned_by_hash_and_the_plugin_has_its_share():
    pinned = {}
    for path in (ROOT / "requirements").glob("*.txt"):
        entries = [line for line in path.read_text("utf-8").replace("\\\n", "").splitlines() if line[0] != "#"]
        assert all("==" in entry and "--hash=sha256:" in entry and "/" not in entry for entry in entries)
        pinned[path.stem] = set(map(pin.name_of, entries))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = set(map(pin.name_of, project["dependencies"]))
    assert needed <= pinned["runtime"] <= pinned["dev"], "run scripts/pin.py"
    assert needed - {*pin.LATER, *pin.NEVER_IN_DSH} <= pinned["plugin"], "run scripts/pin.py"
    assert not pinned["plugin"] & {*pin.LATER, "rich", "pydantic"}
    assert all(set(stage.packages) <= pinned[stage.name] for stage in stages.LATER), "run scripts/pin.py"


def test_the_javascript_passes_eslint():
    eslint = npm_tool("eslint@9.39.1") / "eslint" / "bin" / "eslint.js"
    command = [program("node"), eslint, "--max-warnings", "0", "plugin", "eslint.config.js"]
    done = subprocess.run(command, cwd=ROOT, env=installer_env() | node_env(), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
