"""What an HTTP error status means. The same number means one thing from an API and another from a page."""

from echolocate.core.failure import Kind

_OF_AN_API = {401: Kind.AUTH, 402: Kind.QUOTA, 403: Kind.AUTH, 404: Kind.SETUP, 408: Kind.TIMEOUT, 429: Kind.RATE}
_OF_A_PAGE = {
    **dict.fromkeys((404, 410), Kind.MISSING),
    **dict.fromkeys((401, 402), Kind.LOGIN),
    **dict.fromkeys((403, 406, 412, 418, 423, 429, 444, 451, 999), Kind.BLOCKED),
}


def api_kind(status: int) -> Kind:
    return _OF_AN_API.get(status, Kind.SERVER if status >= 500 else Kind.REQUEST)


def page_kind(status: int) -> Kind:
    return _OF_A_PAGE.get(status, Kind.UNREACHABLE)
