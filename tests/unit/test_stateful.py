"""Random histories of a ledger, and of a campaign as the plan steers it."""

import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from plugins.module_utils.model.causes import Problem
from plugins.module_utils.model.jobs import Job, JobState
from plugins.module_utils.model.records import Record, State
from plugins.module_utils.reconcile.delivery import undelivered
from plugins.module_utils.store import ledger
from plugins.module_utils.store.ledger import Ledger
from tests.planning import KEY, QUEUED, decide, parse_campaign, wanted_of

RECORDS = st.builds(
    replace,
    st.just(QUEUED),
    label=st.sampled_from("abcde"),
    state=st.sampled_from(State),
    attempts=st.integers(0, 3),
    seconds=st.sampled_from([None, 0.0, 1.5]),
    files=st.sampled_from([None, {}, {"x": [0, 1, "sha"]}]),
    problem=st.none() | st.builds(Problem, st.just("error"), st.text(max_size=3)),
)


class Killed(BaseException):
    pass


class LedgerHistory(RuleBasedStateMachine):
    """A follower that lives long and runs that come and go, any of which may be killed, against a dictionary."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.folding = mock.patch.multiple(ledger, _MOST_SEGMENTS=4, _FEW_RECORDS=3)
        self.folding.start()
        self.follower, self.model, self.jobs = Ledger(self.folder), {}, 0

    def teardown(self):
        self.folding.stop()
        shutil.rmtree(self.folder)

    @rule(records=st.lists(RECORDS, max_size=4, unique_by=lambda record: record.label), by_follower=st.booleans())
    def commit(self, records, by_follower):
        writer = self.follower if by_follower else Ledger(self.folder)
        writer.refresh()
        is_new = any(self.model.get(record.label) != record for record in records)
        assert writer.commit(records) == is_new
        self.model |= {record.label: record for record in records}
        assert writer.records == self.model

    @rule(record=RECORDS, deletions=st.integers(0, 2))
    def be_killed_while_folding(self, record, deletions):
        left, unlink = count(deletions, -1), Path.unlink

        def delete(path, missing_ok=False):
            if not missing_ok and next(left) == 0:
                raise Killed
            unlink(path, missing_ok)

        self.model[record.label], self.jobs = record, self.jobs + 1
        with suppress(Killed), mock.patch.object(Path, "unlink", delete):
            Ledger(self.folder).commit([record], jobs=self.jobs)

    @rule(record=RECORDS)
    def be_killed_while_writing(self, record):
        with suppress(Killed), mock.patch("os.fsync", side_effect=Killed):
            Ledger(self.folder).commit([record], jobs=-1)

    @rule(record=RECORDS)
    def forecast(self, record):
        Ledger(self.folder, dry_run=True).commit([record], jobs=-1)

    @invariant()
    def a_new_reader_finds_all_and_only_what_was_committed(self):
        found = Ledger(self.folder)
        assert (found.records, found.totals["jobs"]) == (self.model, self.jobs)


class CampaignHistory(RuleBasedStateMachine):
    """The plan is carried out to the letter, while jobs and the user do as they like."""

    ATTEMPTS = 3

    def __init__(self):
        super().__init__()
        self.records, self.jobs, self.names = {}, {}, map("b/{}".format, count())
        self.tasks_of = {}  # by job, kept apart from the records
        self.losses = Counter()  # by label, since the last edit
        self.edit(3, "1", "small")

    @rule(tasks=st.integers(1, 4), app=st.sampled_from("12"), resources=st.sampled_from(["small", "large"]))
    def edit(self, tasks, app, resources):
        campaign = parse_campaign(sweep={"n": list(range(tasks))}, retry={"attempts": self.ATTEMPTS})
        self.resolved = wanted_of(campaign, {**KEY, "app": app}, resources)
        self.losses.clear()

    @rule(pack=st.integers(1, 2))
    def step(self, pack):
        self._step(pack)

    def _step(self, pack):
        standings, decided = decide(self.resolved, self.records.values(), self.jobs)
        for name, withdrawal in decided.withdraw.items():
            if self.jobs[name].state is JobState.RUNNING:
                assert not any(standings[label].record for label in self.tasks_of[name] & standings.keys())
            self.jobs[name] = Job(name, JobState.LEAVING)
            self._update(name, lambda record, why=withdrawal: replace(record, problem=why.problem))
        starting = [standing for standing in standings.values() if standing.start]
        for standing in starting:
            earlier = self.records.get(standing.label)
            assert not (earlier and earlier.state is State.VERIFIED and earlier.key == standing.key)
        for first in range(0, len(starting), pack):
            self._submit(starting[first : first + pack])
        return standings

    @precondition(lambda self: self.jobs)
    @rule(data=st.data(), event=st.sampled_from(["runs", "is held", "is lost", "delivers", "fails"]))
    def job(self, data, event):
        name = data.draw(st.sampled_from(sorted(self.jobs)))
        if event in ("runs", "is held") and self.jobs[name].state is not JobState.LEAVING:
            self.jobs[name] = Job(name, JobState.RUNNING) if event == "runs" else Job(name, JobState.HELD, "held")
        elif event == "is lost":
            self.losses.update(self.tasks_of[name] if self.jobs[name].state is not JobState.LEAVING else ())
            self._end(name, undelivered)
        elif event == "fails":
            self._end(name, lambda record: replace(record, state=State.FAILED, problem=Problem("error", "its own")))
        elif event == "delivers":
            self._end(name, _verified)

    @invariant()
    def no_task_has_two_jobs(self):
        labels = [label for name in self.jobs for label in self.tasks_of[name]]
        assert len(labels) == len(set(labels))

    @invariant()
    def attempts_are_bounded(self):
        assert all(0 <= record.attempts <= self.ATTEMPTS for record in self.records.values())
        assert max(self.losses.values(), default=0) <= self.ATTEMPTS + 1  # one may be from before the edit

    def teardown(self):
        """Once all goes well it comes to rest, with each task verified as it is wanted or failed for a reason."""
        for _round in range(2):
            for name in list(self.jobs):
                self._end(name, _verified)
            standings = self._step(1)
        assert not self.jobs
        for standing in standings.values():
            assert standing.record.key == standing.key
            has_had_enough = standing.record.cause == "error" or standing.record.attempts == self.ATTEMPTS
            assert standing.state == "verified" or (standing.state == "failed" and has_had_enough)

    def _submit(self, standings):
        name = next(self.names)
        self.jobs[name], self.tasks_of[name] = Job(name, JobState.IDLE), {standing.label for standing in standings}
        for standing in standings:
            asked = (standing.key, self.resolved.resources, name, standing.start.attempt)
            where = {"job_id": name, "pack": len(standings), "retry": self.resolved.retry}
            self.records[standing.label] = Record(standing.label, State.QUEUED, *asked, **where)

    def _update(self, name, change):
        self.records |= {label: change(self.records[label]) for label in self.tasks_of[name]}

    def _end(self, name, change):
        self._update(name, change)
        del self.jobs[name]


def _verified(record):
    return replace(record, state=State.VERIFIED, problem=None)


TestLedger, TestPlan = LedgerHistory.TestCase, CampaignHistory.TestCase
TestLedger.settings = settings(max_examples=40, stateful_step_count=25)
TestPlan.settings = settings(max_examples=150, stateful_step_count=40)
