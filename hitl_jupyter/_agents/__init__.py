"""The protocols that pipelines and agents use to ask a person, and the arena."""
