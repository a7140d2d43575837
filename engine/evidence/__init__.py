"""Sources, and the checks that stand between a model's word and the mark "checked"."""
