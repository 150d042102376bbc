"""The CI gate as a job of the repository's pipeline, and where that job installs lts-ci from."""

import json
import os
import re
from importlib import metadata
from typing import Any
from urllib.parse import urlsplit

from lts_ci.errors import LtsError
from lts_ci.git.ancestry import branch_ref, default_branch
from lts_ci.git.repo import Repo
from lts_ci.install import files, yaml_edit
from lts_ci.install.plan import Part, SetupPlan
from lts_ci.secrets import mask

FILES = {"github": ".github/workflows/lts.yml", "gitlab": ".gitlab-ci.yml"}
# The name cannot resolve, so nothing is ever installed from it.
PLACEHOLDER = "git+https://example.invalid/REPLACE-WITH-THE-URL-OF/lts-ci"
_SOURCE_LINE = r"(?m)^([ \t]*LTS_CI_SOURCE:)[ \t]+(\"[^\"\n]*\"|'[^'\n]*'|[^\s\"'|>*&][^\s]*)"
_MERGE_REQUEST_JOB = "lts-ci-merge-request"
_CHANGED_ONLY = "--changed-only"
# A line of our job, and what stands in its place with that option.
_OPTION_LINES = {
    "github": ("      - run: lts ci\n", f"      - run: lts ci {_CHANGED_ONLY}\n"),
    "gitlab": (
        '    GIT_DEPTH: "0"\n',
        f'    GIT_DEPTH: "0"\n    LTS_CI_OPTIONS: {_CHANGED_ONLY}\n',
    ),
}


def has_gate(root: str, service: str) -> bool:
    return _runs_gate(_text(root, service))


def _runs_gate(text: str) -> bool:
    return re.search(r"(?m)^[^#\n]*(?:\blts ci\b|uses:.*lts-ci|LTS_CI_SOURCE:)", text) is not None


def add_gate(plan: SetupPlan, service: str, source: str | None, is_typed: bool) -> None:
    """Only a source that was typed replaces the old one here: see `upgrade_sources`."""
    root = plan.repo.root
    note = (
        f"The job cannot run yet: {FILES[service]} installs lts-ci from a placeholder. Run "
        f"`lts init --ci {service} --source git+URL`, with a URL that your CI can reach."
    )
    if not has_gate(root, service):
        with plan.part(FILES[service]) as part:
            (_add_workflow if service == "github" else _add_jobs)(plan, part, source or PLACEHOLDER)
            if not source:
                plan.note(note)
    elif source and is_typed:
        set_pipeline_source(plan, service, source)
    elif not source and has_placeholder(root, service):
        plan.note(note)
    if service == "gitlab":
        add_merge_request_job(plan)


def judges_every_file(plan: SetupPlan, service: str) -> bool:
    """Whether there is a gate, as planned so far, and it lacks --changed-only."""
    text = plan.open(FILES[service])[1]
    has_option = re.search(r"(?m)^[^#\n]*(?:--changed-only|changed-only: *.?true)", text)
    return _runs_gate(text) and not has_option


def set_changed_only(plan: SetupPlan, service: str) -> None:
    old, new = _OPTION_LINES[service]
    with plan.part(FILES[service], new.removeprefix(old)):
        if not judges_every_file(plan, service):
            return
        path, text = plan.open(FILES[service])
        if service == "gitlab":
            if "lts-ci" not in _unedited_jobs(yaml_edit.load(text)) or "LTS_CI_OPTIONS:" in text:
                raise files.CannotEdit("its job or the job's options are your own")
            # Another job may have the same line, so ours is taken with what is above it.
            lines = files.with_lf(text)
            job = re.search(rf"(?ms)^lts-ci:.*?^{re.escape(old)}", lines.removeprefix("\ufeff"))
            old, new = (job[0], job[0].removesuffix(old) + new) if job else (old, new)
        plan.replace(path, old, new, f"run the gate with {_CHANGED_ONLY}")


def add_merge_request_job(plan: SetupPlan) -> None:
    name, job = FILES["gitlab"], _template_jobs()[1]
    if misses_merge_requests(plan.repo.root):
        with plan.part(name, job):
            path, text = plan.open(name)
            if _MERGE_REQUEST_JOB not in yaml_edit.load(text):  # as planned so far
                plan.insert(
                    path, text, yaml_edit.add_keys(text, job), "the gate for merge requests"
                )


def has_unedited_job(root: str) -> bool:
    try:
        return "lts-ci" in _unedited_jobs(yaml_edit.load(_text(root, "gitlab")))
    except files.CannotEdit:
        return False


def without_workflow(text: str) -> str | None:
    template = files.template("github-workflow.yml")
    plain, with_option = _OPTION_LINES["github"]
    found = files.with_lf(text).replace(with_option, plain)
    if re.fullmatch(re.sub('"@[A-Z]+@"', '".*"', re.escape(template)), found):
        return None
    if _runs_gate(text):
        raise files.CannotEdit("its job has been edited")
    return text


def without_jobs(text: str) -> str | None:
    if not (_runs_gate(text) or _has_orphan(text)):
        return text
    pipeline = yaml_edit.load(text)
    ours = _unedited_jobs(pipeline)
    if not ours or ours != [name for name in ("lts-ci", _MERGE_REQUEST_JOB) if name in pipeline]:
        raise files.CannotEdit("its job is not as we wrote it")
    for comment in re.findall(r"(?m)^#.*\n", _template_jobs()[1]):
        text = re.sub(re.escape(comment.rstrip()) + r"\r?\n", "", text)
    for name in ours:
        text = yaml_edit.remove(re.sub(rf"(?m)^\r?\n(?={name}:)", "", text), [name])
    return None if files.is_blank(text) else text


def without_orphan(text: str) -> str | None:
    """GitLab refuses a whole pipeline in which a job extends one that is gone."""
    return without_jobs(text) if _has_orphan(text) else text


def _has_orphan(text: str) -> bool:
    names = re.findall(r"(?m)^\ufeff?([\w-]+):", text)
    return _MERGE_REQUEST_JOB in names and "lts-ci" not in names and not _runs_gate(text)


def _unedited_jobs(pipeline: dict[str, Any]) -> list[str]:
    """Those of ours that differ from what we write by no more than stage, source and our option."""
    jobs = yaml_edit.load("\n".join(_template_jobs()))
    found = pipeline.get("lts-ci")
    if isinstance(found, dict) and isinstance(variables := found.get("variables"), dict):
        jobs["lts-ci"]["stage"] = found.get("stage")
        jobs["lts-ci"]["variables"]["LTS_CI_SOURCE"] = variables.get("LTS_CI_SOURCE")
        if variables.get("LTS_CI_OPTIONS") == _CHANGED_ONLY:
            jobs["lts-ci"]["variables"]["LTS_CI_OPTIONS"] = _CHANGED_ONLY
    return [name for name, job in jobs.items() if pipeline.get(name) == job]


def source_in(root: str, service: str) -> str | None:
    found = re.findall(_SOURCE_LINE, _text(root, service))
    return str(found[0][1]).strip("\"'") if len(found) == 1 else None


def unpinned(source: str) -> str:
    """Without the commit id that `from_direct_url` puts in."""
    return re.sub(r"@[0-9a-f]{40,64}(?=#|\Z)", "", source)


def has_placeholder(root: str, service: str) -> bool:
    return PLACEHOLDER in _text(root, service)


def set_pipeline_source(plan: SetupPlan, service: str, source: str) -> None:
    found = list(re.finditer(_SOURCE_LINE, _text(plan.repo.root, service)))
    if found and all(each[2] in (source, _scalar(source), f"'{source}'") for each in found):
        return
    with plan.part(FILES[service]):
        if len(found) != 1:
            raise files.CannotEdit(
                f"it does not set LTS_CI_SOURCE in one place, so point it at {source} yourself"
            )
        line, what = f"{found[0][1]} {_scalar(source)}", f"install lts-ci from {source}"
        plan.replace(plan.path(FILES[service]), found[0][0], line, what)


def misses_merge_requests(root: str) -> bool:
    """Whether our GitLab job stands alone, where GitLab keeps it out of merge request pipelines."""
    try:
        pipeline = yaml_edit.load(_text(root, "gitlab"))
    except files.CannotEdit:
        return False
    job = pipeline.get("lts-ci")
    if not isinstance(job, dict) or "lts ci" not in str(job.get("script")):
        return False
    is_chosen = {"rules", "only", "extends"} & set(job) or _has_workflow_rules(pipeline)
    return not is_chosen and _MERGE_REQUEST_JOB not in pipeline


def _add_workflow(plan: SetupPlan, part: Part, source: str) -> None:
    values = {"SOURCE": source, "BRANCH": _default_branch(plan.repo)}
    template = files.template("github-workflow.yml")
    part.lines = re.sub('"@([A-Z]+)@"', lambda found: _scalar(values[found[1]]), template)
    path = plan.path(FILES["github"])
    if plan.read(path) is not None:
        part.lines = part.lines.partition("\njobs:\n")[2]
        raise files.CannotEdit("it is another workflow")
    plan.write(path, part.lines, "the CI gate")


def _add_jobs(plan: SetupPlan, part: Part, source: str) -> None:
    part.lines = _jobs(source, {})
    pipeline = yaml_edit.load(_text(plan.repo.root, "gitlab"))
    part.lines = _jobs(source, pipeline)
    if taken := sorted({"lts-ci", _MERGE_REQUEST_JOB} & set(pipeline)):
        raise files.CannotEdit(f"it has another job called `{taken[0]}`")
    path, text = plan.open(FILES["gitlab"])
    plan.insert(path, text, yaml_edit.add_keys(text, part.lines), "the CI gate")


def _jobs(source: str, pipeline: dict[str, Any]) -> str:
    """The jobs that we publish for `include`, fitted to this pipeline."""
    job, for_merge_requests = _template_jobs()
    stages = pipeline.get("stages")
    own = [s for s in stages if s not in (".pre", ".post")] if isinstance(stages, list) else []
    stage = str(own[0]) if own and "test" not in own else "test"
    job = job.replace("  stage: test\n", f"  stage: {_scalar(stage)}\n")
    job = job.replace("  variables:\n", f"  variables:\n    LTS_CI_SOURCE: {_scalar(source)}\n")
    return job if _has_workflow_rules(pipeline) else f"{job}\n{for_merge_requests}"


def _template_jobs() -> tuple[str, str]:
    first, second = re.sub(r"\A(?:#.*\n)+", "", files.template("gitlab-ci.yml")).split("\n\n")
    return f"{first}\n", second


def _has_workflow_rules(pipeline: dict[str, Any]) -> bool:
    """Then a job without `rules` is in every pipeline."""
    workflow = pipeline.get("workflow")
    return isinstance(workflow, dict) and bool(workflow.get("rules"))


def _text(root: str, service: str) -> str:
    return files.peek(os.path.join(root, FILES[service]))


def _scalar(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _default_branch(repo: Repo) -> str:
    if remote := default_branch(repo):
        return remote[0].partition("/")[2]
    usual = (name for name in ("main", "master") if repo.commit_id(branch_ref(name)))
    return next(usual, None) or repo.branch() or "main"


def shareable_source(typed: str | None) -> str | None:
    """What was typed, or else the git URL that we were installed from."""
    if typed is None:
        try:
            record = metadata.distribution("lts-ci").read_text("direct_url.json")
            return from_direct_url(record or "{}")
        except (metadata.PackageNotFoundError, ValueError, LookupError):
            return None
    if not re.fullmatch(r"[^-\s$][^$\r\n]*", typed) or mask(typed) != typed:
        raise LtsError(
            "usage",
            "--source is written into a shared file, so it takes no credentials and no `$`.",
            "Give what `pip install` takes, such as git+https://HOST/TEAM/lts-ci@TAG.",
        )
    return typed


def from_direct_url(record: str) -> str | None:
    """The requirement that pip's `direct_url.json` stands for, pinned and without credentials."""
    origin = json.loads(record)
    url, vcs = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    if vcs.get("vcs") != "git" or not url.hostname or url.scheme == "file":
        return None
    user = f"{url.username}@" if url.scheme == "ssh" and url.username else ""
    place = f"{url.scheme}://{user}{url.netloc.rpartition('@')[2]}{url.path}"
    inside = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    return f"git+{place}@{vcs['commit_id']}{inside}"
