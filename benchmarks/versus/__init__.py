"""A black-box comparison of voiced, Pipecat and the library example: make versus.

Each side is a process of its own, judged by what the loopback servers and the virtual speaker saw.
All times are on the monotonic clock, in seconds.
"""
