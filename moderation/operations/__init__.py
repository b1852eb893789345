"""Running a site: start-up checks, its processes, backups and metrics."""
