"""A converter's first job. Naming it loads nothing, so a converter can start before anything else has."""


def warm_up() -> None:
    """Convert a small page, which loads everything that a real one needs."""
    from echolocate.extraction.convert import read_response

    page = b"<title>Ready</title><p>" + b"Long enough not to be suspected of being a wall. " * 60
    read_response(page, "https://example.com/", 200, {"content-type": "text/html"}, False)
