"""See to it that the page's tests have a browser. `make test` runs this.

They use a Chromium on the path. Without one, Debian's package is installed where that needs no password, and
otherwise Playwright downloads its own.
"""

import os
import platform
import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def chromium_on_the_path():
    for name in NAMES:
        path = shutil.which(name)
        if path and succeeds([path, "--version"], quiet=True):
            return path
    return None


def succeeds(command, quiet=False):
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(command, env=environment, capture_output=quiet, check=False).returncode == 0


def is_debian():
    # Ubuntu's package of that name is a stub for a snap, which cannot read the tests' folders.
    try:
        return platform.freedesktop_os_release()["ID"] == "debian"
    except OSError:
        return False


def install_from_debian():
    as_root = []
    if os.geteuid() != 0:
        if not shutil.which("sudo"):
            return False
        as_root = ["sudo", "--non-interactive"]
    succeeds([*as_root, "apt-get", "update", "-qq"])
    return succeeds([*as_root, "apt-get", "install", "-qq", "--yes", "--no-install-recommends", "chromium"])


def main():
    if chromium_on_the_path():
        return
    if is_debian() and install_from_debian():
        return
    if not succeeds([sys.executable, "-m", "playwright", "install", "chromium"]):
        sys.exit("The page's tests need Chromium. Install it, so that `chromium` is on the path, and try again.")


if __name__ == "__main__":
    main()
