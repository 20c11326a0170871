"""What a dedicated server does beside the games: backups and metrics."""
