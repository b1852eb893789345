"""The pages: views, and the forms, filters and tags that they are built from."""
