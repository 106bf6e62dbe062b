"""Run the tests that depend on the platform on a Windows Python, under Wine. Arguments go to pytest in their place.

It is the computer of our usual user: Chinese, so on code page 936, with a space in the user's name.
It needs Linux on x86-64, the programs in NEEDS, and the environment of `scripts/check.py`. All else goes into .tools.
"""

import os
import platform
import shutil
import subprocess
import sys
import threading

from environment import ROOT

TESTS = (
    "tests/process",
    "tests/store",
    "tests/settings",
    "tests/net",
    "tests/frontends/cli",
    "tests/frontends/test_dsh_bridge.py",
    "tests/frontends/mcp",
    "tests/frontends/setup",
    "tests/engines/local/browser/test_pipe.py",
    "tests/engines/mcp/test_servers.py",
    "tests/engines/test_antigravity_cli.py",
    "tests/test_api.py",
)
IS_POSSIBLE = (sys.platform, platform.machine()) == ("linux", "x86_64")
NEEDS = ("wine", "x86_64-w64-mingw32-ld", "localedef", "micromamba")
PYTHON_VERSION = "3.12"
TEST_TOOLS = ("distlib", "hypothesis", "pytest", "pytest-asyncio", "pytest-timeout", "pytest-xdist", "redis")
LOCALE = "zh_CN.UTF-8"
LONGEST_RUN = 1500  # seconds

PINS = ROOT / "requirements"
FOLDER = (ROOT / ".tools" / "windows").resolve()
PREFIX = FOLDER / "wine"
DRIVE = PREFIX / "drive_c"
BASE = DRIVE / "Python"
USER = DRIVE / "users" / "张 三"
VENV = USER / "venv"
WHEELS = FOLDER / "wheels"


def why_not():
    """What keeps these tests from running here, if anything does."""
    if not IS_POSSIBLE:
        return "they need Linux on x86-64"
    missing = [name for name in NEEDS if not shutil.which(name)]
    return f"not installed: {', '.join(missing)}" if missing else ""


def run(*command, env=None):
    subprocess.run(command, env=env, check=True, stdin=subprocess.DEVNULL)


def in_windows(path):
    if path.is_relative_to(DRIVE):
        return "C:\\" + "\\".join(path.relative_to(DRIVE).parts)
    return "Z:" + str(path).replace("/", "\\")


def wine_environment():
    """Nothing of the developer's: a path or a certificate file of Linux would mean nothing there."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(FOLDER),
        "USER": USER.name,
        "LOCPATH": str(FOLDER),
        "LC_ALL": LOCALE,
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEPATH": in_windows(BASE / "Library" / "bin"),
        # No .NET, no HTML engine and no crash dialog. NumPy needs the real C runtime, which comes with Python.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase=n,b",
        "PYTHONIOENCODING": "utf-8",  # for pytest's own pipes; the programs under test do not get it
        "ECHOLOCATE_TEST_WHEELS": in_windows(WHEELS),
    }


def wine(*command):
    """Returns the exit code, and leaves nothing running."""
    env = wine_environment()
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Wine's services start first and apart, or they would hold the command's output open.
    subprocess.run(["wineserver", "--persistent"], env=env, **quiet)
    try:
        subprocess.run(["wine", "wineboot"], env=env, **quiet)
        # Through pipes: Windows programs cannot use every kind of file that Linux may give us as a stream.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(["wine", *command], env=env, cwd=ROOT, **pipes)
        process.stdin.close()
        relay = threading.Thread(target=show, args=(process.stdout,), daemon=True)
        relay.start()
        process.wait(LONGEST_RUN)
    finally:
        subprocess.run(["wineserver", "--kill"], env=env, **quiet)
        subprocess.run(["wineserver", "--wait"], env=env, **quiet)
    relay.join(10)
    return process.returncode


def show(output):
    for line in output:
        print(line.decode(errors="replace").rstrip(), flush=True)


def install_windows():
    done = FOLDER / f"python-{PYTHON_VERSION}"
    if done.exists():
        return
    print(f"Installing a Windows Python into {FOLDER} (once)...", flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    PREFIX.mkdir(parents=True)
    run("localedef", "-i", "zh_CN", "-f", "UTF-8", FOLDER / LOCALE)
    if wine("winecfg", "-v", "win10"):
        sys.exit("Wine does not start.")
    add_random_numbers()
    conda = ["micromamba", "create", "-q", "-y", "-p", BASE, "--platform", "win-64", "-c", "conda-forge"]
    run(*conda, "--always-copy", f"python={PYTHON_VERSION}", "pip")
    # micromamba has put pip where Linux would look for it.
    shutil.copytree(BASE / "lib" / f"python{PYTHON_VERSION}", BASE / "Lib", dirs_exist_ok=True)
    shutil.rmtree(BASE / "lib")
    (BASE / "DLLs" / "_wmi.pyd").unlink()  # it crashes Wine 8, and Python does without
    if wine(BASE / "python.exe", "-m", "venv", "--without-pip", in_windows(VENV)):
        sys.exit("The Windows Python does not start.")
    done.touch()


def add_random_numbers():
    """Wine 8 lacks the library that Rust's random numbers come from. This one passes the call on."""
    library = DRIVE / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        exports, empty = FOLDER / "exports.def", FOLDER / "empty.o"
        exports.write_text("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        run("x86_64-w64-mingw32-as", "-o", empty, os.devnull)
        run("x86_64-w64-mingw32-ld", "--shared", "-e", "0", "-o", library, empty, exports)


def install_packages():
    """The tests' packages, and the wheels that the dsh plugin would download."""
    stamp = FOLDER / "pins"
    wanted = b"".join(path.read_bytes() for path in sorted(PINS.glob("*.txt"))) + repr(TEST_TOOLS).encode()
    packages = VENV / "Lib" / "site-packages"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        uv = (sys.executable, "-m", "uv", "--quiet")
        wheels_only = ("--python-version", PYTHON_VERSION, "--only-binary", ":all:")
        install = (*uv, "pip", "install", "--python-platform", "windows", *wheels_only, "--target", packages)
        run(*install, "--exact", "-r", PINS / "runtime.txt", "-c", PINS / "dev.txt", *TEST_TOOLS)
        # uv picks the pins that are meant for Windows. pip, which alone keeps wheels, would pick those for Linux.
        chosen = FOLDER / "plugin.txt"
        resolve = (*uv, "pip", "compile", "--python-platform", "windows", *wheels_only, "--no-deps")
        run(*resolve, PINS / "plugin.txt", "-c", PINS / "dev.txt", "-o", chosen)
        download = (*uv, "tool", "run", "--python", sys.executable, "pip", "download", "-qq", "--no-deps")
        run(*download, "--platform", "win_amd64", *wheels_only, "-d", WHEELS, "-r", chosen)
        stamp.write_bytes(wanted)
    for folder in (packages, BASE / "Lib" / "site-packages"):  # Wine 8 lacks this call, and Python does without
        (folder / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', None)\n")
    (packages / "echolocate-source.pth").write_text(f"import sys; sys.path.append({in_windows(ROOT / 'src')!a})\n")


def main(arguments):
    if reason := why_not():
        sys.exit(f"The Windows tests cannot run: {reason}.")
    install_windows()
    install_packages()
    pytest = ("-m", "pytest", "-o", f"cache_dir={in_windows(FOLDER / 'cache')}")
    return wine(VENV / "Scripts" / "python.exe", *pytest, *(arguments or TESTS))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
