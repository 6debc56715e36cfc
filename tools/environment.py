"""Create an environment for the tests with the oldest or the newest dependencies.

It imports only the standard library, so that any interpreter can run it.
"""

import argparse
import re
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Jupyter Book 2 is another program, which reads neither _config.yml nor Sphinx extensions.
RANGES = {"jupyter-book": ">=1.0.4,<2"}


def unpinned(requirements: str) -> str:
    """The lines of requirements.txt without their versions."""
    return re.sub(
        r"(?m)^([\w.-]+)==\S+", lambda match: match[1] + RANGES.get(match[1], ""), requirements
    )


def create(which: str, folder: Path) -> None:
    """Make ``folder`` anew. For "oldest", lecturelib's dependencies are at their lower bounds."""
    venv.create(folder, clear=True, symlinks=True, with_pip=True)

    def python(*arguments: str | Path) -> None:
        subprocess.run([folder / "bin" / "python", *arguments], cwd=ROOT, check=True)

    wanted, lowest = folder / "requirements.txt", folder / "lowest.txt"
    wanted.write_text(unpinned((ROOT / "requirements.txt").read_text("utf-8")), "utf-8")
    # pip cannot look for the lowest versions that work together.
    python("-m", "pip", "install", "--quiet", "uv")
    install: list[str | Path] = ["-m", "uv", "pip", "install", "--requirement", wanted]
    if which == "oldest":
        resolve = ["-m", "uv", "pip", "compile", "--quiet", "--resolution", "lowest-direct"]
        python(*resolve, "--no-deps", "pyproject.toml", "--output-file", lowest)
        # Old matplotlib calls names that newer pyparsing warns about, and the tests forbid that.
        install += ["--constraint", lowest, "pyparsing<3.3"]
    python(*install)
    python("-c", "import matplotlib.pyplot")  # builds the font cache, as the Makefile does


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.environment", description=__doc__)
    parser.add_argument("which", choices=["oldest", "newest"])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder = options.folder.resolve()
    if folder.exists() and not (folder / "pyvenv.cfg").exists():
        parser.error(f"{folder} exists and is not an environment; name a new folder")
    create(options.which, folder)
