"""Turns the bytes of a web page or an attachment into a Document."""
