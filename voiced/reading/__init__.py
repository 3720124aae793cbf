"""Turns the bytes of a web page or an attachment into a Document."""

import warnings

# trafilatura's own downloader, which voiced never uses, complains as it is imported.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
