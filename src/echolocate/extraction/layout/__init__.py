"""From words and lines placed on a page to Markdown. The words come from a PDF or from text recognition."""
