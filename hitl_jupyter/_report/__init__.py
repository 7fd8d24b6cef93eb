"""A run's final report: gathered once, then written as Markdown, HTML or CSV."""
