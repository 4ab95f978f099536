"""Many simulated players at once. Light, because it shares the machine with the server."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from random import Random
from urllib.parse import urlencode

from benchmarks.browser import BadReply
from benchmarks.content import FLOOR_ANSWER, LABELS, SLUG
from games.evaluation.crowd import Person, simulated_task

PERSON = Person(skill=0.95)
TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="(\w+)"')
CARD = re.compile(
    r'<form class="card" method="post" action="(.+?)".+?"position" value="(\d+)"', re.S
)
BUTTON = re.compile(r'<button name="label" value="(\d+)">(\w+)<')


class Tally:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.answers = 0
        self.waits: list[float] = []  # for each reply, in seconds

    @property
    def goes_on(self) -> bool:
        return time.monotonic() < self.deadline


class Visitor:
    """One browser's cookies, on one kept-alive connection."""

    def __init__(self, port: int, tally: Tally, **cookies: str) -> None:
        self.port, self.tally, self.cookies = port, tally, cookies

    async def connect(self) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)

    async def request(self, path: str, **form: str) -> str:
        body, start = urlencode(form), time.monotonic()
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        lines = [f"{'POST' if form else 'GET'} {path} HTTP/1.1", "Host: 127.0.0.1"]
        lines += [f"Cookie: {cookies}", f"Content-Length: {len(body)}"]
        if form:
            lines += ["Content-Type: application/x-www-form-urlencoded", "HX-Request: true"]
        self.writer.write("\r\n".join([*lines, "", body]).encode())
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        size = int(re.findall(r"content-length: (\d+)", head)[0])
        page = (await self.reader.readexactly(size)).decode()
        if not head.startswith("HTTP/1.1 200"):
            raise BadReply(f"{path} gave:\n{head}{page}")
        self.cookies |= dict(re.findall(r"set-cookie: *(\w+)=(\w+)", head))
        self.tally.waits.append(time.monotonic() - start)
        return page


async def play(visitor: Visitor, rng: Random, think: float) -> None:
    """Play through the pages until the deadline, taking about `think` seconds over each."""
    home = f"/games/{SLUG}/"
    await asyncio.sleep(rng.uniform(0, 6 * think))  # so that rounds do not close in step
    await visitor.connect()
    page = await visitor.request(home)
    while visitor.tally.goes_on:
        token = {"csrfmiddlewaretoken": TOKEN.findall(page)[0]}
        if card := CARD.search(page):
            if think:
                await asyncio.sleep(think * rng.uniform(0.5, 1.5))
            shown = simulated_task(re.findall(r"shows: (\w+)", page)[0], LABELS, 0, rng)
            keys = {name: key for key, name in BUTTON.findall(page)}
            label = keys[PERSON.answer(shown, LABELS, rng)]
            page = await visitor.request(card[1], position=card[2], label=label, **token)
            visitor.tally.answers += 1
        elif 'name="play"' in page:
            page = await visitor.request(home, play="1", **token)
        else:
            raise BadReply(f"Neither a card nor a way to play:\n{page}")


async def answer_the_floor(visitor: Visitor, rng: Random, think: float) -> None:
    await visitor.connect()
    token = await visitor.request("/enter/")
    while visitor.tally.goes_on:
        await visitor.request(FLOOR_ANSWER, csrfmiddlewaretoken=token, label="city")
        visitor.tally.answers += 1


def drive(
    port: int,
    sessions: list[str],
    behaviour: Callable[[Visitor, Random, float], Awaitable[None]],
    seconds: float,
    think: float = 0,
) -> Tally:
    async def together() -> None:
        visitors = [Visitor(port, tally, sessionid=session) for session in sessions]
        await asyncio.gather(*(behaviour(v, Random(n), think) for n, v in enumerate(visitors)))
        for visitor in visitors:
            visitor.writer.close()

    tally = Tally(seconds)
    asyncio.run(together())
    return tally
