"""A driver in another process, which answers each line with one line."""

import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def conversation(
    command: Sequence[str | Path], *, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Iterator[Callable[[str], str]]:
    """Start `command`, and yield a function that asks it a question. It sleeps between questions."""
    # In its own session Ctrl-C does not reach it, so it prints no traceback before it is ended here.
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=env,
        cwd=cwd,
        start_new_session=True,
    )

    def ask(question: str) -> str:
        assert process.stdin is not None
        assert process.stdout is not None
        with suppress(BrokenPipeError):  # Reported below, with the exit status.
            print(question, file=process.stdin, flush=True)
        if answer := process.stdout.readline():
            return answer.strip()
        raise ChildProcessError(f"{' '.join(map(str, command))} stopped with status {process.wait()}")

    try:
        yield ask
    finally:
        process.kill()
        process.communicate()
