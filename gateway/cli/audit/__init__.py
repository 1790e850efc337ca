"""Commands for proof and safekeeping."""
