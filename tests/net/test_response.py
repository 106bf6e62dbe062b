import asyncio
import contextlib
import gzip
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from echolocate.net.response import Response

MEMBERS = st.lists(st.binary(max_size=300), min_size=1, max_size=4)


def inflate(wire, step):
    """The body and the fault of a gzip response that arrives `step` bytes at a time."""

    async def chunks():
        for start in range(0, len(wire), step):
            yield memoryview(wire[start : start + step])

    response = Response(
        SimpleNamespace(
            status=SimpleNamespace(as_int=lambda: 200),
            headers=[(b"content-encoding", b"gzip")],
            stream=lambda: contextlib.aclosing(chunks()),
        )
    )
    return asyncio.run(response.whole(10**6)), response.fault


@given(MEMBERS, st.integers(1, 400))
def test_every_member_is_read_wherever_the_chunks_end(members, step):
    assert inflate(b"".join(map(gzip.compress, members)), step) == (b"".join(members), "")


@given(MEMBERS, st.integers(1, 400), st.integers(1, 19))
def test_a_cut_member_gives_a_true_start_and_a_fault(members, step, lost):
    body, fault = inflate(b"".join(map(gzip.compress, members))[:-lost], step)
    assert fault
    assert b"".join(members).startswith(body)
