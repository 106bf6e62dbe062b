"""What an engine is written with: everything here comes from one import. See docs/adding-an-engine.md.

Every command imports this package, so its modules load no HTTP client, parser or SDK until they are used.
"""

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import (
    DATES,
    Ability,
    Access,
    Description,
    Engine,
    Filter,
    Found,
    Group,
    Hit,
    Limits,
    Page,
    Query,
    SiteSearch,
    Stage,
    Target,
    Text,
)
from echolocate.engines.kit.error_text import failure_in, kind_in, wait_in
from echolocate.engines.kit.failures import accepted, limit_wait, message_in, refusal, shortened
from echolocate.engines.kit.filters import (
    GOOGLE_PERIODS,
    base_language,
    covering_period,
    date_range,
    day_after,
    domains,
    google_language,
    is_traditional,
    market,
    period_or_range,
    plain_period,
    since_unapplied,
    unapplied,
    unix_range,
    with_operators,
)
from echolocate.engines.kit.hosted_tool import call_tool, tool_text
from echolocate.engines.kit.options import Options, Rate
from echolocate.engines.kit.pages import cache_notes, cut_at, page_failure, page_in, page_text
from echolocate.engines.kit.prompts import (
    SEARCH_SCHEMA,
    STRING,
    STRINGS,
    doubts_in,
    found_in,
    object_schema,
    objects_in,
    quoted,
    search_prompt,
)
from echolocate.engines.kit.replies import body_of, counted, dig, hits_in, number_of, opened, text_of
from echolocate.engines.kit.responses import ModelAnswer, answered, read_answer
from echolocate.net.reply import Reply
from echolocate.text.dates import iso_date
from echolocate.text.links import links_in
from echolocate.text.stderr import cause_in
from echolocate.text.urls import host_of
