"""What people and the site have done."""
