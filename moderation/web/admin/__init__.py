"""What the admins' pages show."""
