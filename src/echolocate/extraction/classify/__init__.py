"""Whether a reply is the page that was asked for, or something in its place.

Words alone never condemn a page. A wall, a login form or a "not found" notice has little else to say, so the
more text a page has, the more evidence it takes, and a page of any real length is a page.

Patterns are in lower case. They stay strings: most pages are too long to be suspected, and never need them compiled.
"""
