"""What the site does with videos and lists. The pages, the API and the commands all call these."""
