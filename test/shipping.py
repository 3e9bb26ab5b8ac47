"""What the tests of the packages and of the wheel share."""

import shutil

from lab import SOURCE

BUILD_TIMEOUT = 900
OVERRUN = SOURCE / "config/demo/overrun.c"


def copy_sources(folder):
    for part in ["src", "include", "config", "docs"]:
        shutil.copytree(SOURCE / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for part in ["CMakeLists.txt", "pyproject.toml", "README.md"]:
        shutil.copy(SOURCE / part, folder)
    return folder


def commit_sources(lab):
    """Returns a new git repository that holds them as they are now."""
    repository = copy_sources(lab.folder / "repository")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ["init --initial-branch=main", "add .", "commit --no-gpg-sign --message=Sources"]:
        outcome = lab.native([*git, *step.split()])
        assert outcome.status == 0, outcome.stderr
    return repository
