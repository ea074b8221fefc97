#!/usr/bin/env python3
"""Passes on what a measurement prints, and fails unless the JSON object on its last line is within bounds.

    scorecard figures --target a630 | hold.py refused=0 instruction_ratio=0.8..1.3 same_occupancy=0.9..
"""

import json
import sys


def is_within(figure: float | None, bounds: str) -> bool:
    least, is_range, most = bounds.partition("..")
    return figure is not None and float(least or "-inf") <= figure <= float((most if is_range else least) or "inf")


def main() -> int:
    printed = sys.stdin.read()
    print(printed, end="")
    figures = json.loads(printed.splitlines()[-1])
    held = (argument.split("=") for argument in sys.argv[1:])
    lost = [f"{name} is {figures[name]}, outside {bounds}" for name, bounds in held if not is_within(figures[name], bounds)]
    for message in lost:
        print(f"LOST: {message}", file=sys.stderr)
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
