"""A stream unlike the sensors': posts and likes, with long IRIs, escapes and skewed keys.

A post's place comes in a later event than the post, and a few posts draw most of the likes.
"""

import random
from datetime import timedelta
from pathlib import Path

from generate import EX, PROV, RDF_TYPE, START, XSD

VOCABULARY = "https://vocabulary.social-network.example.org/2026/ontology/core#"
DATA = "https://data.social-network.example.org/resources/public/2026/"
USERS, DISTRICTS, CITIES = 5000, 200, 20

Triple = tuple[str, str, str]


def iri(kind: str, number: int) -> str:
    return f"<{DATA}{kind}/{number}>"


def term(name: str) -> str:
    return f"<{VOCABULARY}{name}>"


def skewed(rng: random.Random, count: int) -> int:
    """From 0 to count - 1, with each power of ten about as likely as the next."""
    return int(count ** rng.random()) - 1 if count > 1 else 0


def city_of(user: str) -> str:
    return iri("city", int(user[:-1].rpartition("/")[2]) % DISTRICTS % CITIES)


def write_static(path: Path) -> None:
    with path.open("w") as out:
        for user in range(USERS):
            out.write(f"{iri('user', user)} <{EX}in> {iri('district', user % DISTRICTS)} .\n")
        for district in range(DISTRICTS):
            out.write(f"{iri('district', district)} <{EX}in> {iri('city', district % CITIES)} .\n")
        for city in range(CITIES):
            out.write(f"{iri('city', city)} a <{EX}City> .\n")


def make_event(rng: random.Random, number: int) -> list[Triple]:
    user = iri("user", skewed(rng, USERS))
    if number % 5 == 0:
        post = iri("post", number // 5)
        return [
            (post, f"<{RDF_TYPE}>", term("Post")),
            (post, term("author"), user),
            (post, term("tag"), f'"#thème{skewed(rng, 300)}"@fr'),
            (post, term("tag"), f'"\\"topic\\" {skewed(rng, 300)}"'),
            (post, term("text"), f'"Line one\\nline two \\u2014 café {number}"@en'),
        ]
    like = iri("like", number)
    liked = max(number // 5 // 400 * 400 - skewed(rng, 3000), 0)
    last = (like, term("weight"), f'"{rng.randrange(5)}"^^<{XSD}int>')
    if number % 15 == 1:
        last = (iri("post", number // 5), term("place"), iri("place", rng.randrange(50)))
    return [
        (like, f"<{RDF_TYPE}>", term("Like")),
        (like, term("by"), user),
        (like, term("of"), iri("post", liked)),
        (like, term("device"), iri("device", rng.randrange(4))),
        last,
    ]


def write(folder: Path, count: int) -> list[list[Triple]]:
    """Writes stream.nq and static.ttl, and returns the events: the n-th is at n ms."""
    folder.mkdir(parents=True, exist_ok=True)
    write_static(folder / "static.ttl")
    rng = random.Random(1)
    events = [make_event(rng, number) for number in range(count)]
    with (folder / "stream.nq").open("w", encoding="utf-8") as out:
        for number, triples in enumerate(events):
            name = iri("event", number)
            when = (START + timedelta(milliseconds=number)).isoformat(timespec="milliseconds")
            out.write(f'{name} <{PROV}generatedAtTime> "{when}"^^<{XSD}dateTime> .\n')
            out.writelines(f"{s} {p} {o} {name} .\n" for s, p, o in triples)
    return events
