"""Stands between clients and Django, so that no thread ever waits for a client.

An event loop reads each request whole and sends each reply. Django runs in between, on a few
threads that last as long as the process, and so do their database connections. Django's own ASGI
handler opens a connection for each request, and stores a body of any size from anyone.

A spawned process imports this module before Django is set up, so it must import no model.
"""

import asyncio
import ctypes
import gc
import multiprocessing
import os
import platform
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from tempfile import SpooledTemporaryFile
from threading import Thread
from typing import IO, Any, TypeVar

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.core.signals import request_started
from django.db import connections
from django.urls import set_script_prefix
from django.utils.module_loading import import_string

from gwap.replies import SMALL_BODY, Continue, Reply, refusal

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
T = TypeVar("T")

# More threads would give fewer answers a second. SQLite takes one writer at a time in any case.
PLAY_THREADS = {"sqlite": 1, "postgresql": 2}
PAGE_THREADS = 3  # Other pages have their own, since they may wait for a password hash, mail or S3.
MAX_CONNECTIONS = 1024
BODY_STALL_SECONDS = 60
REPLY_STALL_SECONDS = 600  # A person may pause a download.
LINGER_SECONDS = 5
M_ARENA_MAX = -8  # This is glibc's number for the setting.
PLAY = re.compile(r"/games/[^/]+/(rounds/\d+/)?|/api/v1/play/.*|/health/")
# Adding tasks waits for images from other sites, so it counts as an upload at any size.
ADDS_TASKS = re.compile(r"/api/v1/games/[^/]+/tasks/")


class Refused(Exception):
    """The request gets this reply before all of its body is read."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Gateway:
    """An ASGI application."""

    def __init__(self, django: BaseHandler) -> None:
        self.django = django
        self.play = ThreadPoolExecutor(PLAY_THREADS[connections["default"].vendor], "play")
        self.pages = ThreadPoolExecutor(PAGE_THREADS, "page")
        self.uploads = ThreadPoolExecutor(4, "upload")  # An upload can take minutes.
        self.pieces = ThreadPoolExecutor(4, "piece")  # These store bodies and read long replies.
        self.unanswered = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            reply = await self.answer(scope, receive)
        except Refused as refused:
            refused.reply.headers.append((b"connection", b"close"))
            await self.deliver(refused.reply, receive, send)
            # Closing on a client that is still sending would make it lose the reply.
            with suppress(TimeoutError):
                await asyncio.wait_for(discard_input(receive), LINGER_SECONDS)
        else:
            await self.deliver(reply, receive, send)

    async def answer(self, scope: Message, receive: Receive) -> Reply:
        # Clients that send and hang up free their connections, but their requests still queue.
        if self.unanswered >= 2 * MAX_CONNECTIONS:
            raise refuse(scope, 503, "The site is too busy. Try again shortly.")
        self.unanswered += 1
        body = SpooledTemporaryFile(SMALL_BODY, dir=str(settings.SCRATCH_DIR))  # noqa: SIM115
        try:
            size = await self.read_body(scope, receive, body)
        except BaseException:
            self.pieces.submit(body.close)  # Removing a huge file is slow.
            raise
        else:
            if size > SMALL_BODY or (size and ADDS_TASKS.fullmatch(scope["path"])):
                return await run_and_disconnect(self.uploads, self.respond, scope, body, size)
            pool = self.play if PLAY.fullmatch(scope["path"]) else self.pages
            return await run(pool, self.respond, scope, body, size)
        finally:
            self.unanswered -= 1

    async def read_body(self, scope: Message, receive: Receive, body: IO[bytes]) -> int:
        """Write all of the request's body to `body`, and return its size."""
        headers = dict(scope["headers"])
        chunked = b"transfer-encoding" in headers
        declared = 0 if chunked else int(headers.get(b"content-length", 0))
        allowed = await self.body_limit(scope, declared)
        size, more = 0, chunked
        while more or size < declared:
            try:
                async with asyncio.timeout(BODY_STALL_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise refuse(scope, 408, "The rest of the request did not arrive.") from None
            if message["type"] == "http.disconnect":
                raise refuse(scope, 400, "The request was cut short.")
            size += len(message["body"])
            more = chunked and message["more_body"]
            if size > allowed:
                allowed = await self.body_limit(scope, size)
            if size <= SMALL_BODY:
                body.write(message["body"])
                continue
            try:
                await run(self.pieces, write_to_disk, body, message["body"])
            except OSError as error:
                cause = f"The site could not store what you sent: {error.strerror}."
                raise refuse(scope, 507, cause) from error
        return size

    async def body_limit(self, scope: Message, size: int) -> int:
        """The most that this request may send. It is refused if that is less than `size`."""
        if size <= SMALL_BODY:
            return SMALL_BODY
        reply = await run(self.pages, self.respond, scope, None, size)
        if not isinstance(reply.response, Continue):
            raise Refused(reply)
        return reply.response.limit

    def respond(self, scope: Message, body: IO[bytes] | None, size: int) -> Reply:
        """Run Django. With no body yet, `TransferMiddleware` answers in place of the view."""
        request_started.send(sender=type(self), scope=scope)
        if body:
            body.seek(0)
        try:
            request = ASGIRequest(scope, body or BytesIO())
        except (ValueError, LookupError):
            return Reply(refusal(scope["path"], 400, "The request's headers are malformed."))
        cookies = (value for name, value in scope["headers"] if name == b"cookie")
        # Django would join several Cookie headers with commas, and then misread them.
        request.META["HTTP_COOKIE"] = b"; ".join(cookies).decode("latin1")
        request.META["CONTENT_LENGTH"] = str(size)
        request.META["gwap.awaits_body"] = body is None
        set_script_prefix(request.META["SCRIPT_NAME"])
        response = self.django.get_response(request)
        return Reply(response, headers_only=request.method == "HEAD")

    async def deliver(self, reply: Reply, receive: Receive, send: Send) -> None:
        await send(
            {"type": "http.response.start", "status": reply.status, "headers": reply.headers}
        )
        await send({"type": "http.response.body", "body": reply.piece, "more_body": reply.more})
        if not reply.more:
            return
        # Sending to a client that has gone raises nothing.
        gone = asyncio.create_task(discard_input(receive))
        try:
            while reply.more and not gone.done():
                await run_and_disconnect(self.pieces, reply.read_piece)
                async with asyncio.timeout(REPLY_STALL_SECONDS):
                    await send(
                        {"type": "http.response.body", "body": reply.piece, "more_body": reply.more}
                    )
        except TimeoutError:
            pass  # The server breaks off an unfinished reply, so that it never passes for whole.
        finally:
            gone.cancel()
            if reply.more:
                await run_and_disconnect(self.pieces, reply.close)


def load_application(path: str) -> Gateway:
    """Start one of `gwap serve`'s processes."""
    if parent := multiprocessing.parent_process():

        def exit_with_parent() -> None:
            parent.join()
            os._exit(1)  # Otherwise this worker would hold the port after its parent is killed.

        Thread(target=exit_with_parent, daemon=True).start()
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread reserves 64 MB, and keeps what an upload freed there for itself.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
    application = Gateway(import_string(path))
    gc.freeze()  # Otherwise garbage collection would walk all of Django while a game is locked.
    gc.set_threshold(20_000)
    return application


def refuse(scope: Message, status: int, cause: str) -> Refused:
    return Refused(Reply(refusal(scope["path"], status, cause)))


async def discard_input(receive: Receive) -> None:
    """Return once the client has gone, or has both sent all its request and been answered."""
    while (await receive())["type"] != "http.disconnect":
        pass


def write_to_disk(body: IO[bytes], piece: bytes) -> None:
    settings.SCRATCH_DIR.mkdir(exist_ok=True)  # Someone may have deleted the folder.
    body.write(piece)
    body.flush()


def run(pool: ThreadPoolExecutor, work: Callable[..., T], *args: Any) -> Awaitable[T]:
    return asyncio.get_running_loop().run_in_executor(pool, work, *args)


def run_and_disconnect(
    pool: ThreadPoolExecutor, work: Callable[..., T], *args: Any
) -> Awaitable[T]:
    """Like `run`, for threads that seldom need the database and should keep no connection."""

    def work_and_disconnect() -> T:
        try:
            return work(*args)
        finally:
            connections.close_all()

    return run(pool, work_and_disconnect)
