"""How things stand: summaries of engagements, and signs of life."""
