"""The child process in which untrusted files are decoded, and the cores that such children may use."""
