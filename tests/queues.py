"""What tests do to a personal pool with the scheduler's own commands, in the same words for each scheduler."""

import re

SUBMIT, START, HOLD = 0, 1, 12  # HTCondor's event codes


class HTCondorQueue:
    def __init__(self, site):
        self._run = site.condor

    def jobs(self, below, running):
        ours = f'regexp("^{below}/", Iwd)' + " && JobStatus == 2" * running
        return self._run("condor_q", "-constraint", ours, "-af:j", "Owner").split()[::2]

    def events(self, below, code):
        logs = "".join(log.read_text() for log in below.glob("*/events.log"))
        return len(re.findall(rf"^{code:03} \(", logs, re.MULTILINE))

    def workers(self):
        return sorted(set(self._run("condor_status", "-af", "Machine").split()))

    def remove(self, *ids):
        self._run("condor_rm", *ids)

    def hold(self, job):
        """Return words of the reason that the job then has."""
        self._run("condor_hold", job, "-reason", "for maintenance")
        return "for maintenance"

    def release(self, *ids):
        self._run("condor_release", *ids)


class SlurmQueue:
    """The personal Slurm remembers an ended job for five minutes."""

    def __init__(self, site):
        self._run = site.slurm

    def _rows(self, below, *options):
        listed = self._run("squeue", "--array", "--noheader", "--sort=i", "--format=%i %Z %B %r", *options)
        return [row for row in map(str.split, listed.splitlines()) if row[1].startswith(f"{below}/")]

    def jobs(self, below, running):
        return [row[0] for row in self._rows(below, *["--states=running"] * running)]

    def events(self, below, code):
        if code == START:
            return len(list(below.glob("*/*.log")))
        return sum(code == SUBMIT or "Held" in row[3] for row in self._rows(below, "--states=all"))

    def workers(self):
        return self._run("sinfo", "--Node", "--noheader", "--format=%N").split()

    def remove(self, *ids):
        self._run("scancel", "--quiet", *ids)

    def hold(self, job):
        self._run("scontrol", "requeuehold", job)  # after which it may not start for half a minute
        return "has put it on hold"

    def release(self, *ids):
        self._run("scontrol", "release", ",".join(ids))


QUEUES = {"htcondor": HTCondorQueue, "slurm": SlurmQueue}
