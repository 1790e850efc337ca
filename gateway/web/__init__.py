"""The pages: reviews, the inbox and the live board."""
