"""Finds the passages of some pages that answer a question, and says how sure it is. docs/lookups.md has the steps."""
