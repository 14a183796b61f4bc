"""The main loop of a worker process.

The parent sends the libraries to preload and waits for READY. It then sends a pickled `Job`, optionally
`CANCEL_MESSAGE`, and the next job only after DONE. The worker sends pickled `(MessageType, payload)` pairs.
"""

import _thread
import gc
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from enum import Enum, auto
from types import FrameType
from typing import NoReturn

from bvdesk.parallel.job import Job
from bvdesk.utils.errors import InputError

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection

WORKER_FLAG = "--worker-process"  # followed by the handle of the inherited connection
CANCEL_MESSAGE = b""
ENGINE_MODULE = "bvdesk.analysis.evaluator"
INTERRUPT_INTERVAL_SECONDS = 0.002


class MessageType(Enum):
    READY = auto()  # sent once, after preloading
    STARTED = auto()  # the job's libraries are imported, so it can be interrupted
    ITEM = auto()
    DONE = auto()  # the payload is the exception that ended the job, or None


def is_worker_process() -> bool:
    return sys.argv[1:2] == [WORKER_FLAG]


def serve_jobs() -> NoReturn:
    """Run the jobs that the parent process sends, and exit when its connection closes."""
    _JobServer(int(sys.argv[2])).serve()


class _JobCancelled(BaseException):
    """Not an `Exception`, so that a job's own handlers do not catch it."""


class _JobServer:
    def __init__(self, handle: int) -> None:
        self._connection = Connection(handle)
        self._job_messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_busy = self._is_cancelled = self._is_interruptible = False

    def serve(self) -> NoReturn:
        libraries = pickle.loads(self._receive_message())
        threading.Thread(target=self._listen_to_parent, daemon=True).start()
        gc.disable()  # the objects of modules are long-lived, so traversing them only delays the start
        for library in (ENGINE_MODULE, *libraries):
            with suppress(ImportError):  # the job that needs it reports the error
                importlib.import_module(library)
        gc.freeze()
        gc.enable()
        signal.signal(signal.SIGINT, self._handle_interrupt)
        self._send_message(MessageType.READY)
        while True:
            error = self._run_job(self._job_messages.get())
            self._is_busy = False
            self._send_message(MessageType.DONE, error)

    def _run_job(self, message: bytes) -> Exception | None:
        try:
            try:
                job: Job = pickle.loads(message)
                for library in job.libraries:
                    importlib.import_module(library)
                self._send_message(MessageType.STARTED)
                self._is_interruptible = True
                job.work(self._emit_item)
            finally:
                self._is_interruptible = False
        except _JobCancelled:
            pass
        except InputError as error:
            return error
        except MemoryError:
            return InputError("There is not enough memory for this. Use fewer rows or a smaller model.")
        except Exception:
            return RuntimeError(traceback.format_exc())
        return None

    def _emit_item(self, item: object) -> None:
        # Sending is not interruptible, so the signal would miss a job that does little else.
        if self._is_cancelled:
            raise _JobCancelled
        self._send_message(MessageType.ITEM, item)

    def _send_message(self, message_type: MessageType, payload: object = None) -> None:
        message = pickle.dumps((message_type, payload), pickle.HIGHEST_PROTOCOL)
        was_interruptible, self._is_interruptible = self._is_interruptible, False
        try:
            self._connection.send_bytes(message)
        except OSError:
            os._exit(0)
        self._is_interruptible = was_interruptible

    def _receive_message(self) -> bytes:
        try:
            return self._connection.recv_bytes()
        except EOFError, OSError:  # the parent has exited or was killed
            os._exit(0)

    def _listen_to_parent(self) -> None:
        while True:
            message = self._receive_message()
            self._is_cancelled = message == CANCEL_MESSAGE
            if not self._is_cancelled:
                self._is_busy = True
                self._job_messages.put(message)
            # Pending data is the next job, or the end of the file if the parent has exited.
            with suppress(OSError):
                while self._is_cancelled and self._is_busy and not self._connection.poll():
                    _thread.interrupt_main()
                    time.sleep(INTERRUPT_INTERVAL_SECONDS)

    def _handle_interrupt(self, signal_number: int, frame: FrameType | None) -> None:
        # An interrupted import would leave a module partly initialized.
        is_importing = any(
            "importlib" in caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame)
        )
        if self._is_cancelled and self._is_interruptible and not is_importing:
            self._is_interruptible = False
            raise _JobCancelled
