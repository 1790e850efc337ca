"""How things stand: summaries of engagements, signs of life, and the doctor's checks."""
