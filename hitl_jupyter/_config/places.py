"""Where settings are kept."""

import os
from pathlib import Path

# experiment-grill-feishu's files have our schema, and are read where ours are absent.
_GRILL = Path("experiment-grill-feishu", "config.yaml")


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def user_config() -> Path:
    return _config_home() / "hitl" / "config.yaml"


def credentials() -> Path:
    return user_config().with_name("credentials.env")


def consents() -> Path:
    return user_config().with_name("consent.json")


def find_user_config() -> Path | None:
    return next(filter(_is_file, [user_config(), _config_home() / _GRILL]), None)


def find_project_config(base: Path) -> tuple[Path, Path] | None:
    """The nearest file upward, and the folder that its relative paths start from."""
    for name in (Path("hitl.yaml"), "state" / _GRILL):
        for folder in (base, *base.parents):
            if _is_file(folder / name):
                return folder / name, folder
    return None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a folder above the project may be closed to this user
        return False
