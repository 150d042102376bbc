import shutil


def test_a_reminder_is_added_changed_listed_and_cancelled(host, repo):
    added = host.call(
        "add_schedule", agent="codex", daily="09:00", tz="Asia/Shanghai", remind="Tea"
    )
    assert "09:00 (Asia/Shanghai)" in added["next_in_words"][0] and added["warnings"]
    changed = host.call(
        "update_schedule", id=added["id"], after="2h", prompt="Review", host="codex"
    )
    assert (changed["cron"], changed["remind"], changed["prompt"]) == (None, None, "Review")
    assert host.call("list_schedules") == repo.json("schedule", "list")
    assert host.call("cancel_schedule", id=added["id"])["status"] == "cancelled"
    assert host.call("list_schedules")["schedules"] == []
    assert len(host.call("list_schedules", all=True, agent="codex")["schedules"]) == 1

    tea = {"agent": "codex", "remind": "Tea"}
    assert host.refusal("add_schedule", **tea, at="2001-01-01 09:00") == "past"
    assert host.refusal("add_schedule", **tea) == "usage"
    assert host.refusal("add_schedule", **tea, after="1h", directory="..") == "outside-project"
    assert host.refusal("add_schedule", agent="codex", after="1h", command=["true"]) == "usage"


def test_a_schedule_with_a_command_or_host_arguments_is_the_users(host, repo):
    for action in (["--", "true"], ["--prompt", "Fix", "--host", "codex", "--host-arg=--yolo"]):
        made = repo.json("schedule", "add", "--agent", "codex", "--daily", "09:00", *action)
        before = repo.json("schedule", "list")
        assert host.refusal("update_schedule", id=made["id"], prompt="Other") == "not-allowed"
        assert host.refusal("update_schedule", id=made["id"], after="1m") == "not-allowed"
        assert host.refusal("cancel_schedule", id=made["id"]) == "not-allowed"
        assert repo.json("schedule", "list") == before


def test_another_projects_schedule_is_out_of_reach(host, plain):
    made = plain.json("schedule", "add", "--agent", "codex", "--in", "9h", "--remind", "Tea")
    assert host.refusal("update_schedule", id=made["id"], prompt="Tidy") == "outside-project"
    assert host.refusal("cancel_schedule", id=made["id"]) == "outside-project"
    assert [each["remind"] for each in plain.json("schedule", "list")["schedules"]] == ["Tea"]
    assert host.call("list_schedules", all=True)["schedules"] == []
    assert str(plain.path) not in str(host.error("cancel_schedule", id=made["id"]))
    shutil.rmtree(plain.path)
    assert host.call("list_schedules")["schedules"] == []
    assert host.refusal("cancel_schedule", id=made["id"]) == "outside-project"


def test_a_schedule_of_an_ended_task_is_still_the_projects(host, repo):
    task = repo.json("task", "open", "--agent", "codex", "--yes")
    made = host.call("add_schedule", agent="a", after="9h", remind="Tea", directory=task["path"])
    assert repo.json("task", "end", task["id"])["removed"]
    assert [each["id"] for each in host.call("list_schedules")["schedules"]] == [made["id"]]
    assert host.call("cancel_schedule", id=made["id"])["status"] == "cancelled"
