"""Mesa's answers through the oracle, and the corpus. Compiled code is cached, since Mali's driver is emulated."""

import csv
import hashlib
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "spillscope" / "mesa-code"


def oracle(*arguments: str | Path) -> list[Json]:
    """One record for each input. Those that failed have an `error`."""
    result = subprocess.run([TOOLS / "oracle" / "oracle", *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode not in (0, 1):
        raise SystemExit(f"oracle {arguments[0]} failed")
    return [json.loads(line) for line in result.stdout.splitlines()]


def set_up() -> None:
    subprocess.run([TOOLS / "oracle" / "oracle", "setup"], stdout=subprocess.DEVNULL, check=True)


def corpus(dialects: tuple[str, ...]) -> list[Path]:
    """The shaders whose dialect starts with one of `dialects`."""
    built = subprocess.run([TOOLS / "corpus" / "corpus", "build"], stdout=subprocess.PIPE, text=True, check=True)
    folder = Path(built.stdout.strip())
    with open(folder / "manifest.tsv", newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t")
        return [folder / row["path"] for row in rows if row["dialect"].startswith(dialects)]


def compiled(shaders: Sequence[Path], target: str) -> Iterator[tuple[Path, Json]]:
    """Each entry point that Mesa compiles, with its code."""
    folder = CACHE / target
    folder.mkdir(parents=True, exist_ok=True)
    saved = {path: folder / hashlib.sha256(path.name.encode() + path.read_bytes()).hexdigest() for path in shaders}
    missing = [path for path in shaders if not saved[path].exists()]
    records = oracle("compile", "--target", target, "--code", "--timeout", "30", *missing) if missing else []
    for path in missing:
        partial = saved[path].with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps([record for record in records if record["file"] == str(path)]))
        partial.rename(saved[path])
    for path in shaders:
        yield from ((path, record) for record in json.loads(saved[path].read_text()) if "code" in record)
