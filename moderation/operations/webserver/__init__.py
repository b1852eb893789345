"""The web server. Each client has a thread (clients.py), and only a few threads work at once (slots.py).

gunicorn imports this package before Django is set up.
"""

PROCESSES = 2
# In each process. Python runs one thread at a time, so more would only help while the database or storage is slow.
PAGE_SLOTS = 8
LONG_SLOTS = 4  # For checking and storing an upload, and for making an export.
DATABASE_CONNECTIONS = PROCESSES * (PAGE_SLOTS + LONG_SLOTS)  # The most that it holds, under any load.
