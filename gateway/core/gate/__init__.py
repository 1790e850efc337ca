"""A gate as the files stand: its policy, who may answer, and the events that it lacks."""
