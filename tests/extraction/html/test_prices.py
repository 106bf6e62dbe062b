"""The line that shows a product's declared price. The pages are synthetic."""

import json
from dataclasses import replace

import pytest

from echolocate.extraction.formats.html.extract import parse
from echolocate.extraction.formats.html.main.prices import find_prices


@pytest.mark.parametrize(
    ("offers", "shown"),
    [
        ({"price": 29.95}, "$29.95"),
        ([{"price": "1299.00"}], "Now £1,299"),
        ({"lowPrice": "34.9"}, "34,90 €"),
        ({"price": "$168.00"}, "$168.00"),
        ({"price": "88"}, "88元"),
        ({"price": "free"}, None),
        ({"price": "29"}, None),
    ],
)
def test_the_line_with_the_declared_price_is_found(offers, shown):
    data = json.dumps({"@type": "Product", "offers": offers})
    others = "<p>88 reviews</p><p>Spare lid $129.95</p><p>Gift wrap $29.50</p>"
    html = f'<script type="application/ld+json">{data}</script><h1>Kettle</h1>{others}<p>{shown}</p>'
    page, metadata = parse(html, "")
    found = [page.blocks[index].text for index in find_prices(page.blocks, replace(metadata, types=""), 0)]
    assert found == ([shown] if shown else [])


def test_a_product_that_declares_no_price_keeps_the_one_under_its_name():
    other = '<p><a href="/lid">A spare lid of brushed steel for it</a></p><p>$12.00</p>'
    page, metadata = parse(
        f"<meta property=og:type content=product><h1>Kettle</h1><p>88 reviews</p><p>From: £29.50</p>{other}", ""
    )
    assert [page.blocks[index].text for index in find_prices(page.blocks, metadata, 0)] == ["From: £29.50"]


def test_a_declared_price_is_found_above_the_name_too():
    page, metadata = parse("<p>$12.00</p><p>$29.50</p><p>88 reviews</p><h1>Kettle</h1><p>Lid $4.00</p>", "")
    assert find_prices(page.blocks, replace(metadata, price="29.5"), 3) == [1]
