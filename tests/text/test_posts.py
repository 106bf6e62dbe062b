import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.text.posts import XPost, post_of

ID = "702136612822634496"


@pytest.mark.parametrize(
    ("url", "handle"),
    [
        (f"https://x.com/Bat_1/status/{ID}", "Bat_1"),
        (f" HTTP://Mobile.Twitter.com/Bat_1/statuses/{ID}/photo/1?s=20#m ", "Bat_1"),
        (f"https://fxtwitter.com/Bat_1/status/{ID}/", "Bat_1"),
        (f"https://x.com/i/status/{ID}", ""),
        (f"https://www.twitter.com/i/web/status/{ID}", ""),
    ],
)
def test_a_post_has_one_url_and_the_date_in_its_id(url, handle):
    assert post_of(url) == XPost(ID, handle, f"https://x.com/{handle or 'i'}/status/{ID}", "2016-02-23")


def test_a_post_from_before_ids_held_the_time_has_no_date():
    assert post_of("https://x.com/jack/status/20").date is None


@pytest.mark.parametrize(
    "url",
    [
        "https://x.com/bat",
        "https://x.com/search?q=/bat/status/123",
        f"https://notx.com/bat/status/{ID}",
        f"https://x.com.example.com/bat/status/{ID}",
        f"https://x.com/bat/status/{ID}x",
        f"https://x.com/bat/status/{ID}00000",
        "https://x.com/bat/status/１２３",
        "https://[x.com/bat/status/123",
    ],
)
def test_other_pages_are_no_posts(url):
    assert post_of(url) is None


@given(st.text() | st.integers(0, 10**21).map(lambda number: f"bat/status/{number}"))
def test_the_canonical_url_names_the_same_post(path):
    post = post_of(f"https://twitter.com/{path}")
    assert post is None or post_of(post.url) == post
