"""What passes between a reviewer and the work beside a decision."""
