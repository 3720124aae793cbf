"""A voice assistant that really stops when you shout stop."""
