"""Every post, form and export, as a function of a debate."""
