"""Random histories of a ledger and its index."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from plugins.module_utils.model.causes import Problem
from plugins.module_utils.model.records import State
from plugins.module_utils.store import ledger
from plugins.module_utils.store.database import with_database
from plugins.module_utils.store.index import CampaignIndex
from plugins.module_utils.store.layout import Workspace
from plugins.module_utils.store.ledger import Ledger
from tests.planning import QUEUED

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
    """Steps that may be killed, and an index that may be lost, against a dictionary."""

    def __init__(self):
        super().__init__()
        self.workspace, self.model, self.jobs = Workspace(Path(tempfile.mkdtemp())), {}, 0
        self.limits = mock.patch.multiple(ledger, _FEW_SEGMENTS=4, _FEW_RECORDS=3, _RECORDS_A_SEGMENT=2)
        self.limits.start()

    def teardown(self):
        self.limits.stop()
        shutil.rmtree(self.workspace.root)

    def with_index(self, work, dry_run=False):
        def opened(database):
            return work(CampaignIndex(database, "c", self.workspace, dry_run=dry_run))

        return with_database(self.workspace, opened, dry_run=dry_run)

    @rule(
        records=st.lists(RECORDS, max_size=4, unique_by=lambda record: record.label),
        error=st.sampled_from([None, None, Killed, OSError]),
        deletions=st.sampled_from([0, 1, 99]),
    )
    def commit(self, records, error, deletions):
        """An error rolls the index back. A kill may come while the ledger is compacted."""
        left, unlink = count(deletions, -1), Path.unlink

        def delete(path, missing_ok=False):
            if not missing_ok and next(left) == 0:
                raise Killed
            unlink(path, missing_ok)

        def work(index):
            index.commit(records, jobs=self.jobs)
            with mock.patch.object(Path, "unlink", delete):
                index.compact_ledger()
            assert len(ledger.segments(self.workspace.ledger("c"))) <= 4
            if error:
                raise error

        self.model |= {record.label: record for record in records}
        self.jobs += 1
        with suppress(Killed, OSError):
            self.with_index(work)

    @rule(record=RECORDS)
    def be_killed_while_writing(self, record):
        with suppress(Killed), mock.patch("os.fsync", side_effect=Killed):
            self.with_index(lambda index: index.commit([record], jobs=-1))

    @rule(record=RECORDS)
    def dry_run(self, record):
        self.with_index(lambda index: index.commit([record], jobs=-1), dry_run=True)

    @rule()
    def lose_the_index(self):
        self.workspace.index.unlink(missing_ok=True)

    @invariant()
    def the_ledger_and_the_index_have_all_and_only_what_was_committed(self):
        found = Ledger(self.workspace.ledger("c"))
        assert (found.records, found.totals["jobs"]) == (self.model, self.jobs)
        rows = self.with_index(lambda index: list(index.rows(index.every())), dry_run=True)
        assert {row.label: row.latest for row in rows} == self.model


TestLedger = LedgerHistory.TestCase
TestLedger.settings = settings(max_examples=30, stateful_step_count=20)
