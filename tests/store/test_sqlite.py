"""What is particular to a store in a file."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from echolocate.store import DAMAGED, STORE_TIMEOUT, StoreError
from echolocate.store.sqlite import SqliteStore, is_damaged
from tests.store.test_stores import count
from tests.support.simulation import simulate


async def test_an_emptied_file_of_counts_is_damage(tmp_path):
    store = SqliteStore(path := tmp_path / "usage.db", durable=True)
    await count(store)
    await store.aclose()
    path.write_bytes(b"")
    with pytest.raises(StoreError, match=r"usage\.db: the file is empty") as raised:
        await count(store)
    assert raised.value.fix == DAMAGED and is_damaged(path)


@pytest.mark.parametrize("commits", [True, False])
def test_a_busy_store_is_waited_for_and_a_stuck_one_is_not(tmp_path, commits):
    async def contend():
        store = SqliteStore(tmp_path / "state.db")
        await count(store)
        with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            waiting = asyncio.create_task(count(store))
            for turn in range(6):
                await asyncio.sleep(STORE_TIMEOUT / 2)
                if commits:
                    other.execute("REPLACE INTO entry VALUES ('theirs', 9e999, 0, ?)", (turn,))
                    other.execute("COMMIT")
                    other.execute("BEGIN IMMEDIATE")
        [outcome] = await asyncio.gather(waiting, return_exceptions=True)
        await store.aclose()
        return outcome

    assert isinstance(simulate(contend()), int if commits else StoreError)
