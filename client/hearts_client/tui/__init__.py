"""The full-screen client. A screen draws the session on a canvas, and offers actions for keys and clicks."""
