"""Pull requests, issues and files, read through GitHub's REST API."""
