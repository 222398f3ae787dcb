"""From blocks of pixels to a file, without holding the picture in memory."""
