"""An event that can be set again and again."""

import anyio


class Wakeup:
    """Wakes the tasks that wait at that moment. A waiter checks its own condition, before and after."""

    def __init__(self) -> None:
        self._event: anyio.Event | None = None

    def notify(self) -> None:
        if self._event is not None:
            self._event.set()
            self._event = None

    async def wait(self) -> None:
        if self._event is None:
            self._event = anyio.Event()
        await self._event.wait()
