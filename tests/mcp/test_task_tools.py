import pytest
from mcp import types

from tests.support import Checkout

YES = types.ElicitResult(action="accept", content={"approve": True})


@pytest.fixture(params=["auto", "legacy"])
def asking(request, connect, repo):
    """A host whose user says yes, on the newest protocol and on the one with a handshake."""
    return connect(repo, lambda question: YES, request.param)


def test_consent_opens_moves_and_runs_no_setup(asking, repo, plain):
    repo.git("config", "lts.setup", "touch was-set-up")
    task = asking.call("open_task", agent="codex", title="Refunds", name="refunds", goal="Once")
    [question] = asking.questions
    assert task["status"] == "ready" and task["path"] in question.message
    assert str(repo.path) in question.message and "was-set-up" not in question.message
    assert [field["type"] for field in question.requested_schema["properties"].values()] == [
        "boolean"
    ]
    assert Checkout(task["path"]).git("branch", "--show-current") == task["branch"]
    assert not (Checkout(task["path"]).path / "was-set-up").exists()
    assert asking.refusal("update_state", next="Test") == "ambiguous"
    assert asking.refusal("new_state", title="Other", maintainer="codex") == "ambiguous"
    assert asking.call("update_state", directory=task["path"], next="Test")["next"] == "Test"
    assert asking.call("rename_task", task="refunds", title="Replays")["title"] == "Replays"

    moved = asking.call("set_task_workdir", task=task["id"], directory=str(plain.path))
    assert (moved["mode"], moved["path"]) == ("direct", str(plain.path))
    assert "no isolation" in asking.questions[1].message
    assert moved["left"]


def test_only_a_yes_is_consent(asking, repo, plain):
    for reply, status in (
        (types.ElicitResult(action="decline"), "rejected"),
        (types.ElicitResult(action="accept", content={"approve": False}), "rejected"),
        (types.ElicitResult(action="cancel"), "pending"),
        (types.ElicitResult(action="accept", content={}), "pending"),
        (types.ElicitResult(action="accept", content={"approve": "no"}), "pending"),
    ):
        asking.user = lambda question, reply=reply: reply
        task = asking.call("open_task", agent="codex")
        assert task["status"] == repo.json("task", "show", task["id"])["status"] == status
    assert repo.git("branch", "--list", "task/*") == ""

    ready = repo.json("task", "approve", task["id"])
    asking.user = lambda question: types.ElicitResult(action="decline")
    stayed = asking.call("set_task_workdir", task=task["id"], directory=str(plain.path))
    assert (stayed["status"], stayed["path"]) == ("ready", ready["path"])


def test_a_yes_holds_only_for_the_card_that_was_shown(asking, repo, plain):
    def swap(question):
        [task] = repo.json("task", "list")["tasks"]
        repo.lts("task", "bind", task["id"], plain.path, status=None)
        return YES

    asking.user = swap
    assert asking.refusal("open_task", agent="codex") == "card-changed"
    assert [task["status"] for task in repo.json("task", "list")["tasks"]] == ["pending"]


def test_cards_at_the_same_time_each_get_their_own_answer(asking):
    asking.user = lambda q: YES if "Wanted" in q.message else types.ElicitResult(action="decline")
    calls = [asking.start("open_task", agent="codex", title=t) for t in ("Wanted", "Other") * 2]
    tasks = [call.result(120).structured_content for call in calls]
    assert [task["status"] for task in tasks] == ["ready", "rejected"] * 2


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_host_that_cannot_ask_leaves_the_task_pending(connect, repo, mode):
    host = connect(repo, mode=mode)
    assert host.refusal("open_task", agent="codex", yes=True) == "usage"
    task = host.call("open_task", agent="codex")
    assert task["status"] == "pending" and task["card"]["mode"] == "isolated"
    assert "lts task approve" in task["message"]
    assert repo.json("task", "approve", task["id"])["status"] == "ready"


def test_a_host_that_fails_to_ask_leaves_the_task_pending(connect, repo):
    host = connect(repo, lambda question: types.ErrorData(code=-32601, message="No"), "legacy")
    assert host.call("open_task", agent="codex")["status"] == "pending"


def test_the_user_consents_also_inside_a_turn_that_lts_started(connect, repo, monkeypatch):
    first = repo.json("task", "open", "--agent", "codex", "--yes")
    lines = repo.lts("task", "run", first["id"], "--", "env").stdout.splitlines()
    for name, _, value in (line.partition("=") for line in lines if line.startswith("LTS_")):
        monkeypatch.setenv(name, value)
    host = connect(Checkout(first["path"]), lambda question: YES)
    assert host.call("open_task", agent="codex")["status"] == "ready"


def test_the_server_outlives_the_worktree_that_it_started_in(connect, repo):
    first = repo.json("task", "open", "--agent", "codex", "--yes")
    host = connect(Checkout(first["path"]), lambda question: YES)
    moved = host.call("set_task_workdir", task=first["id"], directory=str(repo.path))
    assert moved["left"]["removed"] and host.refusal("list_states") == "not-found"
    host.call("new_state", title="Refunds", maintainer="codex", directory=moved["path"])
    assert host.call("rename_task", task=first["id"], title="Refunds")["path"] == moved["path"]
    assert host.call("status", directory=moved["path"])["tasks"][0]["id"] == first["id"]
    assert host.call("show_state", slug="refunds", directory=str(repo.path))["worktree"]


def test_another_repository_is_not_read_if_that_would_run_its_programs(asking, tmp_path):
    other = Checkout.init(tmp_path / "other")
    other.commit({"a.txt": "a\n", ".gitattributes": "*.txt filter=mark\n"})
    assert asking.call("open_task", agent="codex", directory=str(other.path))["status"] == "ready"
    other.git("config", "filter.mark.clean", f"touch {tmp_path}/ran; cat")
    other.write("a.txt", "b\n")
    assert (
        asking.refusal("open_task", agent="codex", directory=str(other.path)) == "outside-project"
    )
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("place", ["repo", "plain"])
def test_another_projects_tasks_are_out_of_reach(connect, place, request, tmp_path):
    other = Checkout.init(tmp_path / "other")
    other.commit({"a.txt": "a\n"})
    ways = {"merger-1": ["--yes"], "merger-2": ["--yes", "--direct"], "merger-3": []}
    for name, options in ways.items():
        other.lts("task", "open", "--agent", "codex", "--name", name, *options, status=None)
    before = other.json("task", "list")
    assert len(before["tasks"]) == 3
    host = connect(request.getfixturevalue(place))
    for tool, more in (
        ("rename_task", {"title": "Mine"}),
        ("set_task_workdir", {"directory": "."}),
    ):
        for task in before["tasks"]:
            assert host.refusal(tool, task=task["id"], **more) == "outside-project"
            assert host.refusal(tool, task=task["name"], **more) == "no-task"
        assert host.refusal(tool, task="merger", **more) == "no-task"
    assert host.call("status")["tasks"] == []
    assert other.json("task", "list") == before


def test_a_task_that_was_bound_elsewhere_from_here_stays_in_reach(connect, repo, plain):
    host = connect(repo, lambda question: YES)
    task = host.call("open_task", agent="codex", directory=str(plain.path))
    assert host.call("rename_task", task=task["id"], title="Notes")["title"] == "Notes"


def test_a_plain_project_does_not_see_the_tasks_of_a_repository_inside_it(connect, plain):
    inner = Checkout.init(plain.path / "inner")
    inner.lts("task", "open", "--agent", "codex", "--direct", "--yes")
    own = plain.json("task", "open", "--agent", "codex", "--direct", "--yes")
    assert [each["id"] for each in connect(plain).call("status")["tasks"]] == [own["id"]]
