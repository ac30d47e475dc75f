"""The installer's two log forms: bare on a standard error that is no terminal, and timed and quoted in its file."""
import json
import sys
import time

LEVELS = ["panic", "fatal", "error", "warning", "info", "debug", "trace"]
shown = LEVELS.index("info")
file = None


def set_level(name):
    global shown
    name = "warning" if name.lower() == "warn" else name.lower()
    if name in LEVELS:
        shown = LEVELS.index(name)
    return name in LEVELS


def copy_to(path):
    global file
    file = open(path, "a")


def write(level, message):
    if LEVELS.index(level) <= shown:
        for line in message.splitlines():
            print(f"level={level} msg={line}", file=sys.stderr, flush=True)
    if file:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        print(f'time="{now}" level={level} msg={json.dumps(message)}', file=file, flush=True)
