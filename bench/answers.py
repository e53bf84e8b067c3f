"""What each benchmark query must give, worked out in plain Python, and a check of TSV against it.

An answer maps a report's second, counted from the stream's start, to its rows.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import social
from generate import EX, PROPERTIES, SENSORS, START

Row = tuple[str | float, ...]
Answer = dict[int, list[Row]]
EVENTS_PER_SECOND = 1000


class Reading(NamedTuple):
    number: int
    sensor: int
    value: float


def read_readings(path: Path) -> list[Reading]:
    pattern = re.compile(r':obs(\d+) .*? :sensor(\d+) .*?Result "([\d.]+)"')
    with path.open() as lines:
        found = (pattern.search(line) for line in lines)
        return [Reading(int(m[1]), int(m[2]), float(m[3])) for m in found if m]


def ex(name: str, number: int | str = "") -> str:
    return f"<{EX}{name}{number}>"


def held(second: int, length: int) -> slice:
    return slice(max(second - length, 0) * EVENTS_PER_SECOND, second * EVENTS_PER_SECOND)


def seconds(event_count: int, length: int) -> range:
    return range(1, (event_count - 1) // EVENTS_PER_SECOND + length + 1)


def windows(readings: list[Reading], length: int) -> Iterator[tuple[int, list[Reading]]]:
    return ((s, readings[held(s, length)]) for s in seconds(len(readings), length))


def values_by(window: list[Reading], key: Callable[[int], int] = int) -> dict[int, list[float]]:
    groups = defaultdict(list)
    for _, sensor, value in window:
        groups[key(sensor)].append(value)
    return groups


def mean(values: list[float]) -> float:
    return math.fsum(values) / len(values)


def statistics(readings: list[Reading], length: int) -> Answer:
    return {
        second: [(ex("sensor", s), mean(v), max(v), len(v)) for s, v in values_by(window).items()]
        for second, window in windows(readings, length)
    }


def high(readings: list[Reading], threshold: float = 95) -> Answer:
    return {
        second: [
            (ex("obs", r.number), ex("sensor", r.sensor), r.value)
            for r in window
            if r.sensor % 4 == 0 and r.value > threshold
        ]
        for second, window in windows(readings, 1)
    }


def enrich(readings: list[Reading]) -> Answer:
    return {
        second: [
            (ex("building", key // 4), ex(PROPERTIES[key % 4]), mean(values))
            for key, values in values_by(window, lambda s: s // 100 * 4 + s % 4).items()
        ]
        for second, window in windows(readings, 10)
    }


def silent(readings: list[Reading]) -> Answer:
    answer: Answer = {}
    before: set[int] = set()
    for second, window in windows(readings, 10):
        now = set(range(SENSORS)) - {reading.sensor for reading in window}
        answer[second] = [(ex("sensor", sensor),) for sensor in now - before]
        before = now
    return answer


def top(readings: list[Reading]) -> Answer:
    answer: Answer = {}
    for second, window in windows(readings, 10):
        best = sorted(window, key=lambda reading: (-reading.value, str(reading.number)))[:10]
        answer[second] = [(ex("obs", reading.number), reading.value) for reading in best]
    return answer


def spike(readings: list[Reading]) -> Answer:
    answer: Answer = {}
    for second, window in windows(readings, 30):
        usual = values_by(window)
        pairs = (
            (s, mean(v), mean(usual[s])) for s, v in values_by(readings[held(second, 2)]).items()
        )
        answer[second] = [
            (ex("sensor", s), now, was) for s, now, was in pairs if now > 1.7321 * was
        ]
    return answer


def liked_tags(events: list[list[social.Triple]]) -> Answer:
    answer: Answer = {}
    for second in seconds(len(events), 10):
        objects = defaultdict(list)
        for triples in events[held(second, 10)]:
            for subject, predicate, value in triples:
                objects[subject, predicate].append(value)
        likes: Counter[tuple[str, str]] = Counter()
        placed: Counter[tuple[str, str]] = Counter()
        for post in [v[0] for (_, p), v in objects.items() if p == social.term("of")]:
            for tag in objects[post, social.term("tag")]:
                key = social.city_of(objects[post, social.term("author")][0]), tag
                likes[key] += 1
                placed[key] += len(objects[post, social.term("place")])

        def order(key: tuple[str, str]) -> tuple[int, str, str]:
            return -likes[key], key[0][1:-1], key[1][1 : key[1].rindex('"')].replace('\\"', '"')

        answer[second] = [(*key, likes[key], placed[key]) for key in sorted(likes, key=order)[:20]]
    return answer


OF_SENSORS: dict[str, Callable[[list[Reading]], Answer]] = {
    "filter": high,
    "average": lambda readings: statistics(readings, 10),
    "long": lambda readings: statistics(readings, 100),
    "tumbling": lambda readings: statistics(readings, 1),
    "enrich": enrich,
    "silent": silent,
    "top": top,
    "spike": spike,
}


def cell(text: str) -> str | float:
    return (
        float(text.split("^^")[0].strip('"')) if "#double>" in text or text[0].isdigit() else text
    )


def read_tsv(path: Path) -> Answer:
    answer: Answer = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        time, *cells = line.split("\t")
        second = (datetime.fromisoformat(time.split('"')[1]) - START).total_seconds()
        answer[int(second)].append(tuple(map(cell, cells)))
    return answer


def same(a: str | float, b: str | float) -> bool:
    return a == b if isinstance(a, str) or isinstance(b, str) else math.isclose(a, b, rel_tol=1e-9)


def check(name: str, path: Path, expected: Answer) -> int:
    """Exits at the first difference. Returns the number of rows."""
    actual = read_tsv(path)
    for second in sorted(actual.keys() | expected.keys()):
        want, got = sorted(expected.get(second, [])), sorted(actual.get(second, []))
        if len(want) != len(got):
            raise SystemExit(f"{name}, second {second}: expected {len(want)} rows, got {len(got)}")
        for a, b in zip(want, got):
            if len(a) != len(b) or not all(map(same, a, b)):
                raise SystemExit(f"{name}, second {second}: expected {a}, got {b}")
    return sum(map(len, actual.values()))
