"""Adding the MCP server and the skill to a client, and removing them. Each step yields what it did."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from echolocate.core.errors import EcholocateError, SettingsError
from echolocate.frontends.setup import programs, skill
from echolocate.frontends.setup.clients import NAME, Client, clients
from echolocate.frontends.setup.config_file import ConfigFile
from echolocate.frontends.setup.programs import Launch
from echolocate.process.programs import find_program


def add(client: Client) -> Iterator[str]:
    launch = programs.own_launch()
    yield _add_server(_version_in_use(client), launch)
    yield skill.install(client.skills, launch)


def remove(client: Client) -> Iterator[str]:
    yield _remove_server(client)
    users = [other.label for other in clients().values() if other.skills == client.skills and _may_use_it(other)]
    if users and skill.path_in(client.skills).exists():
        yield f"Kept the skill in {skill.path_in(client.skills)} for {' and '.join(users)}."
    else:
        yield skill.remove(client.skills)


def _add_server(client: Client, launch: Launch) -> str:
    config, keys = _config_of(client), (*client.section, NAME)
    present = config.table(keys)
    if present and "url" in present:
        raise EcholocateError(
            f"{config.path} already has a remote server called {NAME}. To replace it, run this with --remove first."
        )
    fields, how = client.fields(launch, present or {}), ""
    # A client's own command would replace an entry whole, with whatever the user has added to it.
    if present is None and _can_run(client.add, config):
        variables = [word for name, value in launch.env.items() for word in ("--env", f"{name}={value}")]
        config.path.parent.mkdir(parents=True, exist_ok=True)  # Codex refuses a CODEX_HOME that is not there
        programs.run([*client.add, *variables, "--", *launch.words, "mcp"])
        config, how = _config_of(client), _through(client.add)
    if changed := config.merge(keys, fields):
        config.save()
    if present is None:
        return f"Added the MCP server {NAME} to {config.path}{how}. Restart {client.label} to load it."
    if changed:
        return f"Updated the MCP server {NAME} in {config.path}. Restart {client.label} to load it."
    return f"The MCP server {NAME} is up to date in {config.path}."


def _remove_server(client: Client) -> str:
    done = []
    for version, path in product(_versions(client), client.files):
        config, keys, how = ConfigFile(path, client.comments), (*version.section, NAME), ""
        if config.table(keys) is None:
            continue
        if _can_run(client.remove, config):
            programs.run(client.remove)
            how = _through(client.remove)
        else:
            config.drop(keys)
            config.save()
        done.append(f"Removed the MCP server {NAME} from {path}{how}.")
    return "\n".join(done) or f"{client.label} has no MCP server called {NAME}."


def _versions(client: Client) -> list[Client]:
    """The newest first."""
    return [client._replace(**client.second_version), client] if client.second_version else [client]


def _version_in_use(client: Client) -> Client:
    """The one whose shape our entry has; else the one that the file or the installed program is of."""
    if not client.second_version:
        return client
    second = _versions(client)[0]
    for version in (second, client):
        if _has_our_entry(version):
            return version
    servers = _config_of(second).table(second.section)
    if servers is not None and "type" not in servers:  # in the first shape, that would be a server called "servers"
        return second
    with suppress(EcholocateError):
        if find_program(client.add[0], os.environ):
            major = re.search(r"(\d+)\.\d", programs.run([client.add[0], "--version"]))
            return second if major and int(major[1]) >= 2 else client
    return client


def _has_our_entry(client: Client) -> bool:
    return _config_of(client).table((*client.section, NAME)) is not None


def _config_of(client: Client) -> ConfigFile:
    """The file that has our entry; else the first that exists; else the usual one."""
    configs = [ConfigFile(path, client.comments) for path in client.files]
    return max(configs, key=lambda one: (one.table((*client.section, NAME)) is not None, one.path.exists()))


def _may_use_it(client: Client) -> bool:
    try:
        return any(map(_has_our_entry, _versions(client)))
    except (SettingsError, OSError):
        return True


def _can_run(command: Sequence[str], config: ConfigFile) -> bool:
    """Desktop apps and editor extensions put no command on PATH, and the commands reformat the whole file."""
    return bool(command and config.is_plain and find_program(command[0], os.environ))


def _through(command: Sequence[str]) -> str:
    return f" with `{' '.join(command[:3])}`"
