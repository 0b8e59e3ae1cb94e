"""Progress of uploads and video exports."""

from __future__ import annotations

from dataclasses import dataclass, replace

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, Response

from tiddlycam.web.jobs import Job, State
from tiddlycam.web.kept_upload import stopped_uploads
from tiddlycam.web.schema import ANY_FILE, gives_file
from tiddlycam.web.site import TheSite

_STOPPED = "TiddlyCam stopped before it had finished with this. The upload has been kept."

router = APIRouter(prefix="/api/jobs")


@dataclass(frozen=True)
class JobView:
    id: str
    title: str
    state: State
    share: float
    error: str | None
    match: str | None  # that it added
    file: str | None  # the address of what it exported
    source: str | None  # the match that it exports
    again: str | None = None  # the address at which an upload that was interrupted is taken up


@dataclass(frozen=True)
class JobList:
    jobs: list[JobView]


def job_view(job: Job) -> JobView:
    file = f"/api/jobs/{job.id}/file" if job.state == "done" and job.match is None else None
    return JobView(job.id, job.title, job.state, job.share, job.error, job.match, file, job.source)


@router.get("")
def jobs(site: TheSite) -> JobList:
    views = {job.id: job_view(job) for job in site.jobs.all()}
    for upload in stopped_uploads(site.library.root):
        stopped = Job(upload.names[0], lambda _: None, id=upload.id, state="failed", error=_STOPPED)
        views[upload.id] = replace(views.get(upload.id, job_view(stopped)), again=f"/api/jobs/{upload.id}/again")
    return JobList(list(views.values()))


@router.delete("/{job}", status_code=204)
def cancel(site: TheSite, job: str) -> None:
    site.jobs.forget(job)
    for upload in stopped_uploads(site.library.root):
        if upload.id == job:
            upload.clear()


@router.get("/{job}/file", **gives_file("video/mp4", ANY_FILE))
def file(site: TheSite, job: str) -> Response:
    for each in site.jobs.all():
        if each.id == job and each.scratch and job_view(each).file:
            return FileResponse(each.scratch.path / each.title, filename=each.title)
    raise HTTPException(404, "That download is no longer here; ask for it again.")
