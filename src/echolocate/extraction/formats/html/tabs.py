"""Tabbed listings. Every panel is read, so each needs its own tab's label."""

from __future__ import annotations

from selectolax.lexbor import LexborNode

LABEL = "tab-label"
"""The class of the paragraph that heads a panel."""

# VitePress, Material for MkDocs and Docusaurus.
_GROUPS = frozenset({"vp-code-group", "tabbed-set", "tabs-container"})


def is_group(classes: str) -> bool:
    return not _GROUPS.isdisjoint(classes.split())


def label_panels(group: LexborNode) -> None:
    """Where a group is a bar of tabs and then as many panels, move each label to its panel."""
    parts = _children(group)
    if len(parts) != 2:
        return
    labels, panels = map(_children, parts)
    if len(labels) != len(panels) or not all(tab.tag == "label" or tab.attrs.get("role") == "tab" for tab in labels):
        return
    for label, panel in zip(labels, panels, strict=True):
        paragraph = group.parser.create_node("p")
        paragraph.attrs["class"] = LABEL
        paragraph.insert_child(label.text())
        panel.insert_before(paragraph)
    parts[0].decompose()


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node and child.tag != "input"]
