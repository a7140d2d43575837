"""What every front end shares: the description of each post and form, and what each command and click does."""
