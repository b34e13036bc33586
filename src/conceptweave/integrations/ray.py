"""Generation under Ray Data, for jobs too large for one machine."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from conceptweave.errors import needs_extra
from conceptweave.files.requests import request_in
from conceptweave.files.rows import Row, free_name
from conceptweave.generator import Generator
from conceptweave.request import Options, check_options

with needs_extra("ray", "generating under Ray"):
    import pyarrow
    import ray.data

_BATCH_ROWS = 512


class _Worker:
    def __init__(
        self, columns: Sequence[str], settings: Mapping[str, Any], options: Options
    ) -> None:
        self._generator = Generator(**{"threads": 1, **settings})
        self._columns, self._options = columns, options

    def __call__(self, table: pyarrow.Table) -> pyarrow.Table:
        rows = (Row(0, fields, is_cells=True) for fields in table.to_pylist())
        requests = [request_in(row, self._columns) for row in rows]
        results = list(self._generator.generate_many(requests, **self._options))
        texts = [[sentence.text for sentence in result.sentences] for result in results]
        added = {
            "sentence": pyarrow.array([next(iter(each), None) for each in texts], pyarrow.string()),
            "sentences": pyarrow.array(texts, pyarrow.list_(pyarrow.string())),
            "error": pyarrow.array([result.error for result in results], pyarrow.string()),
        }
        for name, column in added.items():
            table = table.append_column(free_name(name, table.column_names), column)
        return table


def generate(
    dataset: ray.data.Dataset,
    *,
    workers: int,
    columns: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> ray.data.Dataset:
    """`dataset`, with the columns `sentence`, `sentences` and `error` added.

    Its rows are read as a table's are. Each of the `workers` takes one CPU, and builds
    `Generator(**settings)`.
    """
    check_options(options)
    return dataset.map_batches(
        _Worker,
        fn_constructor_args=(
            [columns] if isinstance(columns, str) else columns,
            settings or {},
            options,
        ),
        batch_format="pyarrow",
        batch_size=_BATCH_ROWS,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=1,
    )
