"""Who is asked, when, and what is remembered about the outcome."""
