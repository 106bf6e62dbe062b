"""Reading a page in the user's own browser.

`pool` keeps one `process`, which we speak to through `devtools`. Each read has a `tab`, whose only way out is its
`gateway`. `reader` watches the tab until `settling` says that the text is whole, and `snapshot` makes HTML of it.
"""
