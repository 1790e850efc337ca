"""What changed between two versions of a file. It may be coarse or cut short, and says so; it hides nothing."""
