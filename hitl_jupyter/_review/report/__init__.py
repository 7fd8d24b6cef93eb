"""A run's final report, as Markdown, HTML or CSV."""
