"""Slow work, one piece at a time and off the event loop, with progress that a page can ask for."""

from __future__ import annotations

import logging
import queue
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from fastapi import HTTPException

from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import cause
from tiddlycam.web.kept_upload import KeptUpload
from tiddlycam.web.scratch import Scratch

MOST_WAITING = 8
_FINISHED_JOBS_KEPT = 4  # finished jobs; each may hold a video

Progress = Callable[[float], None]
State = Literal["waiting", "working", "done", "failed"]


@dataclass
class Job:
    title: str
    work: Callable[[Progress], str | None]  # it returns the id of the match that it added, if it added one
    scratch: Scratch | None = None  # kept until the job is forgotten
    upload: KeptUpload | None = None  # kept only if the job is cut short by something other than the upload itself
    source: str | None = None  # the id of the match that is exported
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: State = "waiting"
    share: float = 0.0
    match: str | None = None
    error: str | None = None
    over: threading.Event = field(default_factory=threading.Event)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._queue: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def check_room(self) -> None:
        if sum(job.state == "waiting" for job in self.all()) >= MOST_WAITING:
            raise HTTPException(429, f"{MOST_WAITING} jobs are already waiting; try again when one has finished.")

    def add(self, job: Job) -> Job:
        for old in [each for each in self.all() if each.over.is_set()][:-_FINISHED_JOBS_KEPT]:
            self.forget(old.id)
        with self._lock:
            self._jobs[job.id] = job
            self._queue.put(job)
            if self._worker is None:
                self._worker = threading.Thread(target=self._work, name="jobs", daemon=True)
                self._worker.start()
        return job

    def forget(self, name: str) -> None:
        """A job that is running stops at its next report of progress."""
        with self._lock:
            job = self._jobs.pop(name, None)
        if job and job.scratch and job.over.is_set():
            job.scratch.clear()

    def _work(self) -> None:
        while True:
            job = self._queue.get()
            settled = self._run(job)
            if job.upload and (settled or job.id not in self._jobs):
                job.upload.clear()
            elif job.upload:
                job.upload.release()
            job.state = "failed" if job.error else "done"
            job.over.set()
            if job.scratch and (job.error or job.id not in self._jobs):
                job.scratch.clear()

    def _run(self, job: Job) -> bool:
        """Whether trying again would end the same way."""

        def progress(share: float) -> None:
            if job.id not in self._jobs:
                raise Refusal("It was cancelled.")
            job.state, job.share = "working", share

        try:
            progress(0.0)
            job.match = job.work(progress)
        except Refusal as refusal:
            job.error = str(refusal)
        except OSError as fault:
            job.error = f"That could not be saved: {cause(fault)}."
            return False
        except Exception:
            # The worker must outlive a bug in one job.
            if threading.main_thread().is_alive():  # or else the program is stopping, and has taken the job's threads
                logging.getLogger(__name__).exception("A job failed")
            job.error = "TiddlyCam went wrong here. The details are in its output."
            return False
        return True
