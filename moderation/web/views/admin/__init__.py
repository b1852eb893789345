"""The pages on which the site is set up and watched."""
