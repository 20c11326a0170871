"""Trio as a guest on asyncio's loop, the only loop that prompt_toolkit runs on."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import trio

T = TypeVar("T")


def run_as_guest(main: Callable[[], Awaitable[None]]) -> None:
    async def host() -> None:
        loop = asyncio.get_running_loop()
        ended: asyncio.Future[Any] = loop.create_future()
        trio.lowlevel.start_guest_run(
            main,
            run_sync_soon_threadsafe=loop.call_soon_threadsafe,
            run_sync_soon_not_threadsafe=loop.call_soon,
            done_callback=ended.set_result,
            host_uses_signal_set_wakeup_fd=True,
        )
        (await ended).unwrap()

    # Windows' usual loop ties a socket to itself for good, so a gateway's port could not pass to the next.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(host())


async def await_on_host(work: Coroutine[Any, Any, T], alone: bool = False) -> T:
    """Run an asyncio coroutine from Trio. If we are cancelled, it is too, and gets to clean up.

    If it has the loop `alone`, a crash in a callback, which asyncio would only log, is raised here.
    """
    loop = asyncio.get_running_loop()
    ended = trio.Event()
    crashes: list[BaseException] = []

    def crashed(_: object, context: dict[str, Any]) -> None:
        crashes.append(context.get("exception") or RuntimeError(context["message"]))
        task.cancel()

    loop.set_exception_handler(crashed if alone else None)
    task = loop.create_task(work)
    task.add_done_callback(lambda _: ended.set())
    try:
        await ended.wait()
    finally:
        task.cancel()
        with trio.CancelScope(shield=True):
            await ended.wait()
        loop.set_exception_handler(None)
    if crashes:
        raise crashes[0]
    return task.result()
