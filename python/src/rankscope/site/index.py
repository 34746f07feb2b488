"""The index: where it is kept, who may read it, and its transactions."""

from __future__ import annotations

import os
import sqlite3
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import ProfileError
from ..recognition import UPGRADE
from ..text import warn
from . import schema
from .update import update

if TYPE_CHECKING:
    import pandas as pd

LOCK_SECONDS = 600
WRITING_CACHE_KB, READING_CACHE_KB = 64_000, 2000  # SQLite sorts faster in little memory


def _check_private(path: Path, trusted: set[int]) -> None:
    """SQLite would follow a link, and play back a journal, that another user had left there."""
    status = path.lstat()
    if status.st_mode & stat.S_IWOTH or status.st_uid not in trusted:
        raise ProfileError(
            f"other users can write to {path}, so it is no place for the index: "
            "name a file in a directory of your own with --index"
        )


def default_place(directory: str | os.PathLike[str]) -> Path:
    """Each reader has an index of their own, since each may see other profiles."""
    return Path(directory).expanduser() / f".rankscope-index-{os.geteuid()}" / "index.sqlite"


class Index:
    """An open index. `database` is its sqlite3.Connection, and docs/site.md has its tables."""

    def __init__(self, path: str | os.PathLike[str] | None, *, writable: bool = False) -> None:
        """A writable one is made if need be, for its owner alone. With no path, it is in memory."""
        self.path = None if path is None else Path(path).expanduser().absolute()
        address = "file::memory:" if self.path is None else self._prepare(self.path, writable)
        with self.explained():
            self.database = sqlite3.connect(address, LOCK_SECONDS, isolation_level=None, uri=True)
        try:
            with self.explained():
                self._check_format(writable)
                self.database.execute(f"PRAGMA query_only = {not writable}")
        except BaseException:
            self.close()
            raise

    @classmethod
    def of(cls, directory: str | os.PathLike[str], *, writable: bool = False) -> Index:
        """The index that `rankscope site DIRECTORY` keeps there."""
        path = default_place(directory)
        if writable:
            path.parent.mkdir(0o700, exist_ok=True)
        if os.path.lexists(path.parent):
            _check_private(path.parent, {os.geteuid()})
        return cls(path, writable=writable)

    @staticmethod
    def _prepare(path: Path, writable: bool) -> str:
        if not writable and not path.exists():
            raise ProfileError(f"{path}: there is no such index; `rankscope site DIR` makes one")
        if not path.parent.is_dir() or path.is_dir():
            raise ProfileError(f"{path} is no file in a directory that exists")
        for each in (path.parent.resolve(), path.resolve().parent):
            _check_private(each, {each.stat().st_uid})
        if writable:
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        # A reader may have to roll back what a killed update left. If it may not, it only reads.
        return f"{path.as_uri()}?mode=rw"

    def _value(self, query: str) -> Any:
        return self.database.execute(query).fetchone()[0]

    def _check_format(self, writable: bool) -> None:
        tables = "SELECT count(*) FROM sqlite_master"
        if writable and not self._value(tables):
            with self.transaction():
                for statement in () if self._value(tables) else schema.STATEMENTS:
                    self.database.execute(statement)
        if self._value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise ProfileError(f"{self.path} is not an index of Rankscope's")
        if (version := self._value("PRAGMA user_version")) > schema.FORMAT_VERSION:
            raise ProfileError(
                f"{self.path} has format version {version}, newer than this package's "
                f"{schema.FORMAT_VERSION}: {UPGRADE}"
            )

    @contextmanager
    def explained(self) -> Iterator[None]:
        """What SQLite raises meanwhile becomes a ProfileError."""
        try:
            yield
        except sqlite3.Error as error:
            raise ProfileError(f"the index {self.path or 'in memory'}: {error}") from error

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. One that only reads sees no update that is made meanwhile."""
        with self.explained():
            cache = WRITING_CACHE_KB if writes else READING_CACHE_KB
            self.database.execute(f"PRAGMA cache_size = -{cache}")
            self.database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with self.database:
                yield self.database

    def update(self, directory: str | os.PathLike[str], skip: Callable[[str], None] = warn) -> int:
        """Reads the new and changed profiles, and returns how many. `skip` is told of the rest."""
        with self.explained():
            return update(self.database, self.transaction, os.fspath(directory), skip)

    def frame(self, query: str, parameters: Sequence[Any] = ()) -> pd.DataFrame:
        """The answer to a query in SQL."""
        import pandas as pd

        with self.explained():
            rows = self.database.execute(query, parameters)
            return pd.DataFrame(rows.fetchall(), columns=[each[0] for each in rows.description])

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
