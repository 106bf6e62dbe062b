// Scrolls the page and its boxes to their ends. Afterwards, the function under `key` tells whether they have grown.
/* global window, document */
(() => {
  const key = Symbol.for('echolocate.hasGrown')
  const scrolls = (box) =>
    box.scrollHeight > box.clientHeight && /auto|scroll/.test(window.getComputedStyle(box).overflowY)
  const boxes = [document.scrollingElement, document.body, ...[...document.querySelectorAll('body *')].filter(scrolls)]
  const height = () => boxes.reduce((sum, box) => sum + box.scrollHeight, 0)
  const text = () => document.body.innerText.length
  const before = { height: height(), text: text() }
  // A dialog adds no height, and a picture or a "Back to top" button adds little text.
  window[key] = () => height() > before.height && text() > before.text + 50

  for (const box of boxes) box.scrollTo({ top: box.scrollHeight, behavior: 'instant' })
  document.dispatchEvent(new window.Event('scroll', { bubbles: true })) // our window may be taller than the page
  return new Promise((resolve) => window.requestAnimationFrame(() => resolve(true)))
})()
