"""The C core, on packed buffers. Every length is checked here, and batches are split over threads."""
