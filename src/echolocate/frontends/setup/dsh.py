"""Adding the plugin to a profile of DeepSeek Harness, and removing it, through `dsh plugin`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from echolocate.core.errors import UsageError
from echolocate.frontends.setup import programs
from echolocate.frontends.setup.config_file import ConfigFile
from echolocate.text import coerce
from echolocate.text.secrets import without_password

PACKAGE = "dsh-echolocate"
_BUILT_IN_PROFILES = ("web", "headless", "sdk")


def add(profile: str, source: str) -> Iterator[str]:
    """`source` is a git URL, a folder or a tarball; empty means wherever this installation came from."""
    profile = _known(profile)
    before = _installed(profile)
    source = _given(source) if source else own_source(Path(__file__).parents[4], _origin())
    programs.run(["dsh", "plugin", "--profile", profile, "add", source])
    if before and before == _installed(profile):
        yield f"The plugin {PACKAGE} was already in dsh's {profile} profile, from {without_password(source)}."
    else:
        yield f"Added the plugin {PACKAGE} to dsh's {profile} profile, from {without_password(source)}."
        yield "Restart dsh to load it."


def remove(profile: str) -> Iterator[str]:
    profile = _known(profile)
    if _installed(profile):
        programs.run(["dsh", "plugin", "--profile", profile, "remove", PACKAGE])
        yield f"Removed the plugin {PACKAGE} from dsh's {profile} profile."
    else:
        yield f"The plugin {PACKAGE} is not in dsh's {profile} profile."


def own_source(checkout: Path, direct_url: str) -> str:
    """A wheel holds no plugin, but its installer notes in `direct_url.json` what it was built from."""
    if _holds_plugin(checkout):
        return str(checkout)
    origin = json.loads(direct_url or "{}")
    if origin.get("vcs_info", {}).get("vcs") == "git":
        return f"git+{origin['url']}#{origin['vcs_info']['commit_id']}"
    if "dir_info" in origin and _holds_plugin(folder := Path(url2pathname(urlsplit(origin["url"]).path))):
        return str(folder)
    raise UsageError("This installation does not say where the plugin is. Give its git URL or folder with --from.")


def _origin() -> str:
    return next((found.read_text("direct_url.json") or "" for found in distributions(name="echolocate")), "")


def _given(source: str) -> str:
    if (path := Path(source).expanduser()).exists():
        if path.is_dir() and not _holds_plugin(path):
            raise UsageError(f"{path} does not hold the plugin. Give the root of echolocate's repository.")
        return str(path.resolve())
    if source.startswith("-") or ":" not in source:  # pnpm would install whoever's package has that name
        raise UsageError(f"--from takes a git URL, a folder or a tarball, and there is no {source[:200]!r}.")
    is_repository = source.startswith(("https://", "http://", "ssh://")) and not source.endswith((".tgz", ".tar.gz"))
    return f"git+{source}" if is_repository else source


def _holds_plugin(folder: Path) -> bool:
    return (ConfigFile(folder / "package.json", comments=False).table(()) or {}).get("name") == PACKAGE


def _known(profile: str) -> str:
    """dsh would take a mistyped name for a new profile."""
    existing = sorted(path.parent.name for path in _profiles().glob("*/package.json"))
    if profile in existing:
        return profile
    return coerce.choice(profile, "--profile", dict.fromkeys([*_BUILT_IN_PROFILES, *existing]))


def _installed(profile: str) -> str:
    """Where the profile has the plugin from, or ""."""
    manifest = ConfigFile(_profiles() / profile / "package.json", comments=False)
    return str((manifest.table(["dependencies"]) or {}).get(PACKAGE, ""))


def _profiles() -> Path:
    return programs.folder_from("DSH_HOME", ".dsh") / "profiles"
