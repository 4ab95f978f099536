"""The steps between a picture's file and the JPEG that `games.tasks.images` stores.

The modules that load numpy are imported only when a file needs them, to keep commands quick.
"""
