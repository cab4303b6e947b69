"""The rows of a report, as they travel to the controller: compressed, so that a million take little memory."""

import base64
import gzip
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

_ROWS_A_LINE = 500


def pack_rows(rows: Iterable[dict[str, Any]]) -> str:
    packed, rest = io.BytesIO(), iter(rows)
    with gzip.open(packed, "wb", compresslevel=1) as stream:
        while part := list(islice(rest, _ROWS_A_LINE)):
            stream.write(f"{json.dumps(part)}\n".encode())
    return base64.b64encode(packed.getbuffer()).decode()


@dataclass(frozen=True)
class PackedRows:
    text: str

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with gzip.open(io.BytesIO(base64.b64decode(self.text))) as stream:
            for line in stream:
                yield from json.loads(line)
