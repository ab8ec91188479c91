"""Item response models whose passage parameters come from features."""
