"""The words of public services: their names, the official words for spoken ones, and how they sound."""
