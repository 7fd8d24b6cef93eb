"""Looking back at decisions: the review, the report, and the cells that depend on a decision."""
