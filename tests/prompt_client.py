"""A prompt whose calls reach no Host. They are stored here, as the command would store them."""

import csv

from plugins.plugin_utils.prompt.jobs import Jobs
from plugins.plugin_utils.prompt.messages import Request
from plugins.plugin_utils.prompt.submitting import submit
from tests.doubles.trees import write
from tests.prompting import Prompt

# In the place of ssh and scp: it keeps what is sent, and notes its words.
TRANSPORT = """#!/bin/sh
printf '%s\\0' "$0" "$@" >>"$KEPT/words"
for word; do case $word in /*.request) cp "$word" "$KEPT/sent.request";; esac; done
case $0 in *ssh) exit 255;; esac
"""


class Client(Prompt):
    def __init__(self, top):
        super().__init__(top)
        for program in ("ssh", "scp"):
            write(top / "bin" / program, TRANSPORT, 0o755)
        self.env |= {"PATH": f"{top}/bin:{self.env['PATH']}", "KEPT": str(top)}
        self.store = Jobs(str(top))
        self.run("roost.profile('Host', 'login.hpc.example', 'Settings', struct('roost_scheduler', 'slurm'));")

    def job(self, call, before=""):
        self.output = self.run(
            f"{before}\ntry, {call}; catch failure, end\n"
            "if ~strcmp(failure.identifier, 'roost:noAnswer'), rethrow(failure); end"
        )
        return self.store_request()

    def store_request(self):
        (arrived := self.top / "arrived").mkdir(exist_ok=True)
        job = submit(Request(self.top / "sent.request"), self.store, arrived)
        self.stored = self.store.folder(job)
        return job

    def files(self, part):
        return {str(path.relative_to(self.stored / part)) for path in (self.stored / part).rglob("*") if path.is_file()}

    def rows(self):
        return list(csv.DictReader((self.stored / "tasks.csv").read_text().splitlines()))
