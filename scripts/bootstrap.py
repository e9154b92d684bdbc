"""Sets up whatever the checkout lacks. Usage: bootstrap.py run|test|dev [ARGUMENTS].

`run` goes on to `svmstudio` and `test` to pytest; `dev` only installs the developers' packages.
It needs only the standard library, and runs on Python 3.6, so as to look for a newer one.
"""

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE, LOCK, VENV = ROOT / "svmstudio", ROOT / "requirements.lock", ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")

ALL_EXTRAS = "cluster,dev,images,onnx"
# Where one of these has no wheel, building it would take many minutes, and most likely fail.
NEVER_BUILT = "llvmlite,numba,numpy,pyarrow,scikit-image,scikit-learn,scipy"
QT_PACKAGES = (
    "libglib2.0-0 libdbus-1-3 libegl1 libgl1 libfontconfig1 libxkbcommon0 fonts-dejavu-core "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
# The compiler and LIBSVM's tools are the real consumers of two exports.
TEST_PACKAGES = "gcc libc6-dev libsvm-tools"
EXIT_INTERRUPTED = 130


class SetupError(Exception):
    """The output of the step that failed, if any, and then the remedy."""

    def __init__(self, remedy, output=""):
        super().__init__(f"{output}svmstudio: {remedy}")


def say(text):
    print(f"svmstudio: {text}", file=sys.stderr, flush=True)


def quietly(*command, remedy=""):
    """Returns the command's output, which the user sees only if it fails."""
    try:
        done = subprocess.run(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
    except OSError as error:
        raise SetupError(remedy, f"{error}\n") from error
    if done.returncode:
        raise SetupError(remedy, done.stdout)
    return done.stdout


def succeeds(*command):
    try:
        quietly(*command)
    except SetupError:
        return False
    return True


def find_python():
    """The command of a Python that the locked packages support."""
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        wanted, newest = "Python 3.11, 3.12 or 3.13 on an Intel Mac", 13  # numba's wheels end there
    else:
        wanted, newest = "Python 3.11 or later", 99
    test = f"import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, {newest}))"
    versions = [f"3.{minor}" for minor in (14, 13, 12, 11, 15)]
    named = [["py", f"-{each}"] if WINDOWS else [f"python{each}"] for each in versions]
    for python in ([sys.executable], ["python"], *named):
        if succeeds(*python, "-c", test):
            return python
    raise SetupError(
        f"this needs {wanted}, and found only {platform.python_version()}. "
        "Install one from https://www.python.org/downloads/, then run this again."
    )


def install_system_packages(names):
    """On Debian and Ubuntu only. A failure is not fatal: the commands need none of these."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    listing = quietly("dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n").splitlines()
    # Newer releases add "t64" to some names.
    missing = [
        name
        for name in names.split()
        if f"installed {name}" not in listing and f"installed {name}t64" not in listing
    ]
    if not missing:
        return
    listed, sudo = " ".join(missing), [] if os.geteuid() == 0 else ["sudo"]
    if sudo:
        say(f"these system packages are missing: {listed}")
        if not agrees("Install them with sudo apt-get?"):
            say(f"going on without them. To install: sudo apt-get install {listed}")
            return
    say(f"installing {listed}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds(*apt, "update")
    try:
        remedy = f"could not install them. Try: sudo apt-get install {listed}"
        quietly(*apt, "install", "-y", *missing, remedy=remedy)
    except SetupError as error:
        print(error, file=sys.stderr)


def agrees(question):
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().lower().startswith("y")


def digest(files):
    """Changes with the files, and with the place of the checkout, which .venv points to."""
    content = os.fsencode(ROOT) + b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(content).hexdigest()


def is_done(stamp, state):
    return stamp.exists() and stamp.read_text(encoding="ascii") == state


def make_environment():
    python = find_python()
    if not succeeds(*python, "-c", "import ensurepip"):
        install_system_packages("python3-venv")
    # Once its Python has been removed, nothing in an environment works.
    clear = [] if PYTHON.exists() and succeeds(PYTHON, "-c", "") else ["--clear"]
    quietly(*python, "-m", "venv", *clear, VENV, remedy=f"could not create {VENV}; see above.")


def pip_install(extras):
    quietly(
        *(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
        *("--only-binary", NEVER_BUILT, "--constraint", LOCK, "--editable", f"{ROOT}[{extras}]"),
        remedy="the dependencies could not be installed; see above. Check the network, and that "
        "docs/platforms.md lists this system. To start afresh, delete .venv.",
    )


def install_python_packages(extras, fewer=None):
    """Takes the extras wanted and, optionally, fewer to make do with."""
    stamp, state = VENV / f"installed-{extras}", digest([ROOT / "pyproject.toml", LOCK])
    if PYTHON.exists() and is_done(stamp, state):
        return
    if not succeeds(PYTHON, "-m", "pip", "--version"):
        make_environment()
    say("installing the locked dependencies into .venv (once; a minute or two)")
    try:
        pip_install(extras)
    except SetupError:
        if fewer is None:
            raise
        pip_install(fewer)
        say(f"the extras '{extras}' could not be installed; going on with '{fewer}'")
    stamp.write_text(state, encoding="ascii")


def compile_solver():
    folders = (PACKAGE / name for name in ("base", "svm", "detector"))
    sources = sorted(file for folder in folders for file in folder.rglob("*.py"))
    stamp, state = VENV / "compiled", digest([*sources, LOCK])
    if is_done(stamp, state):
        return
    say("compiling the solver (once; some seconds)")
    stamp.write_text("", encoding="ascii")
    # numba notices a change in a function's own file, but not in the files of those it calls.
    for file in PACKAGE.rglob("*.nb[ic]"):
        file.unlink()
    remedy = "the solver could not be compiled; see above. To start afresh, delete .venv."
    quietly(PYTHON, "-P", "-m", "svmstudio.svm.warmup", remedy=remedy)
    stamp.write_text(state, encoding="ascii")


def opens_window(arguments):
    """Each command is a module of `cli`."""
    commands = {file.stem for file in (PACKAGE / "cli").glob("*.py")}
    return not arguments or arguments[0] not in {*commands, "--version", "--help", "-h"}


def hand_over(*arguments):
    command = [str(PYTHON), *arguments]
    if WINDOWS:
        # Its exec would return to the prompt at once. Ctrl+C is for the child to answer.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def run(arguments):
    install_python_packages("images,onnx", "onnx")
    compile_solver()
    if opens_window(arguments):
        install_system_packages(QT_PACKAGES)
    hand_over("-P", "-m", "svmstudio", *arguments)


def test(arguments):
    install_python_packages(ALL_EXTRAS)
    install_system_packages(f"{QT_PACKAGES} {TEST_PACKAGES}")
    compile_solver()
    os.chdir(ROOT)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if WINDOWS:
        os.environ["PYTHONUTF8"] = "1"  # The tests read files without naming the encoding.
    in_parallel = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal"]
    hand_over("-m", "pytest", *(arguments or in_parallel))


def main(job="", *arguments):
    jobs = {"run": run, "test": test, "dev": lambda _: install_python_packages(ALL_EXTRAS)}
    if job not in jobs:
        sys.exit(__doc__)
    try:
        jobs[job](arguments)
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"svmstudio: {error}. The checkout must be in a folder that you may write to.")
    except KeyboardInterrupt:
        say("interrupted.")
        sys.exit(EXIT_INTERRUPTED)


if __name__ == "__main__":
    main(*sys.argv[1:])
