"""Stands in for openshift-install: `version` and `agent create image`. release.js zips this folder into one program."""
import os
import sys

import log
from create_image import Failure, create_image
from version import RELEASE_IMAGE, VERSION

GLOBAL_FLAGS = {"--dir": ".", "--log-level": "info"}


def refuse(reason):
    log.write("fatal", f"Error executing openshift-install: {reason}")
    sys.exit(1)


def parse(arguments):
    words, flags = [], dict(GLOBAL_FLAGS)
    while arguments:
        argument = arguments.pop(0)
        name, equals, value = argument.partition("=")
        if not argument.startswith("-"):
            words.append(argument)
        elif name not in flags:
            refuse(f"unknown flag: {name}")
        elif not equals and not arguments:
            refuse(f"flag needs an argument: {name}")
        else:
            flags[name] = value if equals else arguments.pop(0)
    return words, flags


def main():
    words, flags = parse(sys.argv[1:])
    if not log.set_level(flags["--log-level"]):
        log.write("fatal", f'invalid log-level: not a valid logrus Level: "{flags["--log-level"]}"')
        sys.exit(1)

    if words == ["version"]:
        print(f"{sys.argv[0]} {VERSION}\nbuilt from commit {'0' * 40}")
        print(f"release image {RELEASE_IMAGE}\nrelease architecture amd64")
    elif words == ["agent", "create", "image"]:
        os.makedirs(flags["--dir"], 0o750, exist_ok=True)
        log.copy_to(os.path.join(flags["--dir"], ".openshift_install.log"))
        try:
            create_image(flags["--dir"])
        except Failure as failure:
            log.write("fatal" if failure.exit_code == 1 else "error", f"failed to fetch Agent Installer ISO: {failure}")
            sys.exit(failure.exit_code)
    else:
        refuse(f'unknown command "{" ".join(words)}" for "openshift-install"')


main()
