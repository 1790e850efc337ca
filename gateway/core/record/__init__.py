"""A gate's record: its events, the signed chain that holds them, and the rounds that follow from them."""
