"""What a reviewer's answer, question or retraction does, and what an operator may adopt."""
