"""Commands for reviewers and operators."""
