#!/usr/bin/python
# Copyright: Contributors to Roost
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: results_info
short_description: Read many pieces of result files in one call
version_added: 0.1.0
description:
  - M(roost.matlab.campaign) calls this for campaigns with C(fetch). Unlike a file transfer, it works under C(become).
author: Contributors to Roost (!UNKNOWN)
extends_documentation_fragment:
  - roost.matlab.common
options:
  folder:
    description: A campaign's results folder.
    type: str
    required: true
  pieces:
    description: A list of C([path, offset, length]), with paths inside O(folder).
    type: json
    required: true
"""

EXAMPLES = r"""
- name: Read the header of a result
  roost.matlab.results_info:
    folder: /data/results
    pieces: [[n=64/result.mat, 0, 128]]
"""

RETURN = r"""
data:
  description: The pieces in base64, with commas between them.
  returned: success
  type: str
"""

from functools import partial

from ..module_utils.ansible_io import OPTIONS, run_packed
from ..module_utils.operations.call import answer
from ..module_utils.operations.transfer import results_info


def main() -> None:
    run_packed(partial(answer, results_info), OPTIONS["results_info"])


if __name__ == "__main__":
    main()
