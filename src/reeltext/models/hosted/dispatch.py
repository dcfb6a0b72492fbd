"""Running jobs that give rise to further jobs, a bounded number at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from reeltext.models.protocol import Answer


@dataclass(frozen=True)
class JobResult:
    """The answers of a job that has ended, and the jobs that follow from it."""

    answers: dict[str, Answer] = field(default_factory=dict)
    then: Sequence["Job"] = ()


Job = Callable[[], JobResult]


def dispatch(
    jobs: Iterator[Job], concurrency: int, stop: Callable[[], None], singly: Callable[[], bool]
) -> Iterator[dict[str, Answer]]:
    """Yield answers as they end. `jobs` is read on this thread, and only to fill an idle worker.

    Jobs run one at a time for as long as `singly` is true.

    On a failure or an interrupt, `stop` is called and the jobs under way, which may be paid for
    already, are still yielded before it is raised. A second interrupt does not wait for them.
    """
    ready: deque[Job] = deque()
    running: set[Future[JobResult]] = set()
    failure: BaseException | None = None
    pool = ThreadPoolExecutor(concurrency, thread_name_prefix="hosted")
    try:
        while True:
            answers: dict[str, Answer] = {}
            try:
                while failure is None and len(running) < (1 if singly() else concurrency):
                    if (job := ready.popleft() if ready else next(jobs, None)) is None:
                        break
                    running.add(pool.submit(job))
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    running.remove(future)
                    done = future.result()
                    answers |= done.answers
                    ready.extend(done.then)
            except BaseException as error:
                if failure is not None and not isinstance(error, Exception):
                    raise
                failure = failure or error
                stop()
            if answers:
                yield answers
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failure is not None:
        raise failure
