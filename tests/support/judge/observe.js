/* global document, getComputedStyle, scrollX, scrollY, Node */
// What a reader sees of the page, from the boxes that the browser gave it.
() => {
  const SKIPPED = new Set(["SCRIPT", "STYLE", "TEMPLATE", "svg", "math", "RT", "RP", "OPTION", "TEXTAREA", "TITLE"]);
  const pieces = [];
  const cells = new Map();
  const range = document.createRange();
  const channels = (colour) => (colour.match(/[\d.]+/g) ?? [0, 0, 0, 0]).map(Number);
  const children = (node) => {
    const assigned = node.assignedNodes?.() ?? [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  const overlap = (a, b) => ({
    left: Math.max(a.left, b.left),
    right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top),
    bottom: Math.min(a.bottom, b.bottom),
  });

  function addText(node, around) {
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()];
    const ink = channels(around.style.color);
    const blends = around.paper?.slice(0, 3).every((value, i) => Math.abs(value - ink[i]) * (ink[3] ?? 1) < 5);
    const hasRoom = boxes.some((box) => {
      const seen = overlap(box, around.clip);
      return seen.right - seen.left > 1 && seen.bottom - seen.top > 1;
    });
    const isLegible = around.style.visibility === "visible" && parseFloat(around.style.fontSize) > 2 && !blends;
    const edges = (box) => box && [box.left + scrollX, box.right + scrollX, box.top + scrollY, box.bottom + scrollY];
    const shown = hasRoom && isLegible;
    const { shift, struck } = around;
    pieces.push({ text: node.data, shown, shift, struck, first: edges(boxes[0]), last: edges(boxes.at(-1)) });
    if (shown && around.cell) around.cell.text += node.data;
  }

  function visit(node, outer) {
    if (node.nodeType === Node.TEXT_NODE) return addText(node, outer);
    if (node.nodeType !== Node.ELEMENT_NODE || SKIPPED.has(node.tagName)) return;
    if (node.tagName === "DETAILS") node.open = true;
    const style = getComputedStyle(node);
    const around = { ...outer, style };
    const box = node.getBoundingClientRect();
    const isPage = node === document.body || node === document.documentElement;
    // What can be scrolled to is shown, so only a box with no room hides what overflows it.
    const isShut = style.overflow !== "visible" && style.display !== "inline" && Math.min(box.width, box.height) <= 1;
    const isClipped = /^rect\(([01]px,? ?){4}\)/.test(style.clip) && /absolute|fixed/.test(style.position);
    if (!isPage && style.display !== "contents" && (isShut || isClipped || /^inset\((50|100)%\)/.test(style.clipPath))) {
      around.clip = { left: 0, right: 0, top: 0, bottom: 0 };
    }
    const paper = channels(style.backgroundColor);
    if (style.backgroundImage !== "none" || style.position !== "static") around.paper = null;
    if (style.backgroundImage === "none" && (paper[3] ?? 1) === 1) around.paper = paper;
    if (style.textDecorationLine.includes("line-through")) around.struck = true;
    if (style.display.startsWith("inline")) {
      const moved = style.position === "relative" ? -parseFloat(style.top) : 0;
      const rise = ({ super: 6, sub: -6 }[style.verticalAlign] ?? (parseFloat(style.verticalAlign) || 0)) + moved;
      if (Math.abs(rise) >= 4) around.shift = Math.sign(rise);
    }
    if (/^T[DH]$/.test(node.tagName) && style.display === "table-cell" && node.getClientRects().length) {
      const table = node.closest("table");
      around.cell = { text: "", left: Math.round(box.left), top: Math.round(box.top) };
      if (!table.querySelector("table")) cells.set(table, [...(cells.get(table) ?? []), around.cell]);
    }
    for (const child of children(node)) visit(child, around);
  }

  const clip = { left: -800, right: 1e7, top: -800, bottom: 1e9 };
  visit(document.documentElement, { clip, paper: [255, 255, 255], shift: 0, struck: false });
  return JSON.stringify({ pieces, tables: [...cells.values()] });
};
