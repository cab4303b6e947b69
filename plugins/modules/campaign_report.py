#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: campaign_report
short_description: Keep a project's reports on the submit host
version_added: 0.1.0
description:
  - M(roost.matlab.campaign) and M(roost.matlab.campaign_info) call this when they are to keep their reports.
  - The files go to C(reports/<campaign>/) in the project's folder in O(home). Each is replaced whole, if it differs.
  - Of O(project) it reads only the name.
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
  - roost.matlab.common.project
options:
  archive:
    description: A tar file on the host, whose members are named C(<campaign>/<file>).
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Put reports beside their results
  roost.matlab.campaign_report:
    project: {name: overlap}
    archive: /var/tmp/reports.tar.gz
"""

RETURN = r"""
folder:
  description: The folder that holds a folder for each campaign.
  returned: success
  type: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import PROJECT_OPTIONS, run_module
from ..module_utils.spec import fields
from ..module_utils.store.access import close_workspace
from ..module_utils.store.kept_reports import keep_reports
from ..module_utils.store.layout import Home


def converge(module: AnsibleModule, home: Home) -> dict[str, Any]:
    workspace = home.project(fields.text(module.params["project"].get("name"), "project.name"))
    folder = workspace.reports
    if not module.check_mode:
        close_workspace(workspace)
    return {"changed": keep_reports(module.params["archive"], folder, dry_run=module.check_mode), "folder": str(folder)}


def main() -> None:
    run_module(converge, {"project": PROJECT_OPTIONS["project"], "archive": {"type": "path", "required": True}})


if __name__ == "__main__":
    main()
