"""Makes the UI's "Terminate" take seconds, even while a server hangs."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_GRACE_SECONDS = 5


@contextmanager
def repeating_interrupts() -> Iterator[None]:
    """Repeat an interrupt that has not ended the work within a few seconds.

    On a first interrupt, a hosted model waits for the replies under way, which may be paid for.
    In a terminal the user can press Ctrl-C again, but the UI sends its signal only once.
    """
    interrupt = signal.getsignal(signal.SIGINT)
    if not callable(interrupt) or threading.current_thread() is not threading.main_thread():
        yield
        return
    timers, this_thread = list[threading.Timer](), threading.get_ident()

    def interrupt_now_and_later(number: int, frame: FrameType | None) -> None:
        timers.append(threading.Timer(_GRACE_SECONDS, signal.pthread_kill, [this_thread, number]))
        timers[-1].start()
        interrupt(number, frame)

    signal.signal(signal.SIGINT, interrupt_now_and_later)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, interrupt)
        for timer in timers:
            timer.cancel()
