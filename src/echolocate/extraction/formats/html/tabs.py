"""Tabs. Every panel is read, so each needs its own tab's label."""

from __future__ import annotations

from selectolax.lexbor import LexborNode

LABEL = "tab-label"
"""The class of the paragraph that heads a panel."""

# VitePress, Material for MkDocs and Docusaurus.
GROUPS = frozenset({"vp-code-group", "tabbed-set", "tabs-container"})
_MAX_LABEL = 80


def is_group(classes: str) -> bool:
    return not GROUPS.isdisjoint(classes.split())


def label_panels(group: LexborNode) -> None:
    """Where a group is a bar of tabs and then as many panels, move each label to its panel."""
    parts = _children(group)
    if len(parts) != 2:
        return
    labels, panels = map(_children, parts)
    if len(labels) != len(panels) or not all(tab.tag == "label" or tab.attrs.get("role") == "tab" for tab in labels):
        return
    for label, panel in zip(labels, panels, strict=True):
        panel.insert_before(_paragraph(label))
    parts[0].decompose()


def label_named_panels(body: LexborNode) -> None:
    """Move to each panel the tab that ARIA links it with."""
    tabs = body.css("[role=tab]")
    if not tabs:
        return
    by_id = {tab.id: tab for tab in tabs if tab.id}
    by_panel = {name: tab for tab in tabs if (name := tab.attrs.get("aria-controls"))}
    for panel in body.css("[role=tabpanel]"):
        tab = by_id.pop(panel.attrs.sget("aria-labelledby"), None) or by_panel.pop(panel.id or "", None)
        if tab is None or panel.first_child is None or tab.css_first("h2, h3, h4, [role=tabpanel]"):
            continue
        if 0 < len(tab.text(strip=True)) <= _MAX_LABEL:
            panel.first_child.insert_before(_paragraph(tab))
            tab.attrs["style"] = "display:none"
            tab.attrs["role"] = "menuitem"  # which nothing unfolds


def _paragraph(label: LexborNode) -> LexborNode:
    paragraph = label.parser.create_node("p")
    paragraph.attrs["class"] = LABEL
    paragraph.insert_child(label.text())
    return paragraph


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node and child.tag != "input"]
