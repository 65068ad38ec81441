"""The crawl's session: its cookies, the gates that ask for them, and the secrets that no output may hold."""
