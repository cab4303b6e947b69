"""A campaign's outputs on the disk: finding damage, having them judged, and putting each where it belongs."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ..planner.retry import CHECKED_AGAIN
from ..planner.status import TaskStatus
from ..store import results as outputs
from ..store.access import Publisher
from ..store.layout import Workspace
from ..store.ledger import Ledger, Record, State
from ..tasks.resolve import ResolvedCampaign
from ..verify.checker import Checker
from ..verify.tasks import Case, judge_all, wrongly_verified
from .mode import Mode
from .notes import Notes
from .provenance import Origins


class ResultStore:
    def __init__(
        self, resolved: ResolvedCampaign, ledger: Ledger, workspace: Workspace, mode: Mode, notes: Notes
    ) -> None:
        self._wanted, self._ledger, self._workspace, self._mode, self._notes = resolved, ledger, workspace, mode, notes
        self._name = resolved.campaign.name
        self.origins = Origins(workspace)

    @property
    def folders(self) -> list[Path]:
        """The results folder, after the one that it replaces if the setting has changed."""
        recorded = Path(self._ledger.totals["results_dir"] or self._workspace.results(self._name))
        return list(dict.fromkeys([recorded, self._wanted.results]))

    def refuse_strangers(self) -> None:
        """Somebody's own folder under a task's label would be moved aside, and then pruned."""
        campaign, records, results = self._wanted.campaign, self._ledger.records, self._wanted.results
        if not campaign.results_dir:
            return
        labels = self._wanted.specs.keys() - campaign.exclude.keys()
        there = outputs.folders_in(results)
        if len(self.folders) > 1:
            strangers = there & (labels | records.keys())
        else:
            strangers = outputs.foreign(there & labels, records, results, self._name, self._workspace)
        if strangers:
            raise outputs.in_the_way(strangers, results, self._name)

    def read_warnings(self) -> None:
        """Once for a ledger: format 1 verified results in spite of older releases' warning of an unsaved variable."""
        ledger = self._ledger
        if not ledger.records:
            ledger.totals["warnings_read"] = True  # stored with its first records
        elif not ledger.totals.get("warnings_read"):
            wrong = list(wrongly_verified(ledger.records.values(), self._workspace))
            for record in wrong:
                self._notes.add("Reject the results of", "a variable was not saved", record.label)
            ledger.commit(wrong)
            ledger.annotate([], warnings_read=True)

    def find_damage(self, labels: Iterable[str]) -> bool:
        """Look at these tasks' verified results now. If any record changes, the campaign needs another review."""
        verified = (record for label in labels if (record := self._ledger.records[label]).was_verified)
        locate = outputs.locator(self._name, self._workspace, self.folders)
        news = [new for record in verified if (new := outputs.as_found(record, locate(record))) is not record]
        return self._ledger.commit(news)

    def verify(self, standings: Iterable[TaskStatus], checker: Checker) -> list[Record]:
        """The new records of the outputs that are new, or have new rules."""
        locate = outputs.locator(self._name, self._workspace, self.folders)
        news, due = [], []
        for standing in standings:
            if (record := standing.record) and self._is_due(record, standing):
                folder = locate(record)
                if (found := outputs.as_found(record, folder)) != record:
                    news.append(found)
                    continue
                if record.rules not in (None, standing.spec.rules):
                    self._notes.add("Check again", "verify rules changed", record.label)
                due.append(Case(record, standing.spec, folder))
        for judged in () if self._mode.dry_run else judge_all(due, self._wanted, self._workspace, checker):
            earlier = self._ledger.records[judged.label]
            if earlier.rules is None or earlier.checked != judged.checked:
                self.origins.write_provenance(judged, self._name)
            news.append(judged)
        return news

    def place(self, standings: Mapping[str, TaskStatus]) -> None:
        verified = {label for label, standing in standings.items() if standing.state == "verified"}
        *replaced, results = self.folders
        for folder in replaced:
            for label in self._keep_only((), folder) if folder.exists() else ():
                self._notes.add("Move the results of", "results_dir changed", label)
            self._ledger.commit([], results_dir=self._wanted.campaign.results_dir and str(results))
        for label in self._keep_only(verified, results):
            if label in verified:
                self._notes.add("Publish the results of", "verified", label)
            else:
                reason = "no longer verified" if label in standings else "no longer in the campaign"
                self._notes.add("Move aside the results of", reason, label)

    def _keep_only(self, verified: Collection[str], folder: Path) -> list[str]:
        records, dry_run = self._ledger.records, self._mode.dry_run
        publisher = Publisher(folder, self._workspace)
        if not dry_run:
            publisher.make_folder()
        return outputs.place(
            records,
            verified,
            folder,
            self._name,
            self._workspace,
            dry_run=dry_run,
            is_results_dir=folder != self._workspace.results(self._name),
            prepare=publisher.prepare,
        )

    def _is_due(self, record: Record, standing: TaskStatus) -> bool:
        if record.rules == standing.spec.rules and not (self._mode.fresh and record.cause in CHECKED_AGAIN):
            return False
        has_outputs = record.files is not None and record.state is not State.PENDING
        return has_outputs and standing.spec.rules_apply_to(record.key)
