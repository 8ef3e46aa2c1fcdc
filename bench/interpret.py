#!/usr/bin/python3
"""Keeps CPython busy with calls, dictionaries, text and JSON for so many seconds of CPU time."""
import json
import re
import sys
import time


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def count_words(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in re.findall(r"\w+", text):
        counts[word] = counts.get(word, 0) + 1
    return counts


def main() -> None:
    end = time.process_time() + float(sys.argv[1])
    while time.process_time() < end:
        rows = [{"id": i, "name": f"row {i * 7919 % 1000}", "size": i**0.5} for i in range(2000)]
        text = json.dumps(sorted(rows, key=lambda row: str(row["name"])))
        count_words(text)
        json.loads(text)
        fibonacci(21)


main()
